"""What a word and a candidate are, and when two phrases are the same."""
