"""From files to records to training examples."""
