"""A vector for each n-gram (NS-KPE eq. 1, KIEMP eq. 2)."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

# Mentions are computed this many at a time, which bounds the memory for a long document.
BLOCK_SIZE = 1024


class NgramCNN(nn.Module):
    """One convolution per n-gram size, applied only where a candidate stands.

    A convolution at one position is a linear map of the concatenated words. Gathering those
    skips the padding and every n-gram that crosses punctuation.
    """

    def __init__(self, input_width: int, width: int, max_size: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(
            nn.Linear(size * input_width, width) for size in range(1, max_size + 1)
        )

    def forward(
        self, words: Tensor, starts: Tensor, sizes: Tensor
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield blocks of (mention indices, vectors before the activation)."""
        filter_sizes = sizes.clamp(max=len(self.filters))
        for size, convolve in enumerate(self.filters, start=1):
            steps = torch.arange(size, device=words.device)
            for rows in torch.nonzero(filter_sizes == size).flatten().split(BLOCK_SIZE):
                # A candidate with more parts than the widest filter is sampled evenly, end to end.
                offsets = steps * (sizes[rows, None] - 1) // max(size - 1, 1)
                gathered = words.index_select(0, (starts[rows, None] + offsets).flatten())
                yield rows, convolve(gathered.view(len(rows), size * words.shape[1]))
