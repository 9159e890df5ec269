"""An image folder as a data set: streamed from disk, or as the frozen layers' stored outputs."""

import hashlib
import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.utils.data import Dataset

from da_ref._validation import check_count
from da_ref.data.backbone import native_dtype
from da_ref.data.folders import ImageFolder
from da_ref.deep.adapter.folders import as_folder

MARGIN = 8 / 7  # an image is read this much larger than its random crop: 256 pixels for 224
SAMPLE_BYTES = 1024  # of each file, for a checkpoint to know it by
GROUP = 8  # frozen layers always see this many images, since a batch's size changes its rounding


def read(folder: ImageFolder, rows: Sequence[int], size: int) -> Tensor:
    """These images, as (n, 3, size, size) in [0, 1]."""
    shares = np.array_split(rows, min(torch.get_num_threads(), len(rows)))
    with ThreadPoolExecutor(len(shares)) as pool:
        pixels = np.concatenate(list(pool.map(lambda share: folder.pixels(share, size), shares)))
    return torch.from_numpy(pixels).permute(0, 3, 1, 2).contiguous() / 255


def natively(device: torch.device) -> torch.autocast:
    """Mixed precision, if `device` has it in hardware."""
    fast = native_dtype(device) == torch.bfloat16
    return torch.autocast(device.type, torch.bfloat16, enabled=fast, cache_enabled=False)


class Images(Dataset[Any]):
    """An image folder as a data set for `fit` and `predict`, read a batch at a time.

    An item is an image (3, size, size) in [0, 1], or a pair of that and its label.

    Args:
        folder: The result of `image_folder`, or a folder's path.
        labels: One class index per file, or None.
        size: The side of each image.
        augment: Whether to crop at random, and mirror half of the images.
    """

    def __init__(
        self, folder: Any, labels: ArrayLike | None, size: int, augment: bool = False
    ) -> None:
        self.folder, self.size = as_folder(folder, "folder"), check_count(size, "size")
        self.labels, self.augment = None if labels is None else np.asarray(labels), augment
        if self.labels is not None and self.labels.shape[:1] != (len(self),):
            raise ValueError(f"labels has shape {self.labels.shape}, for {len(self)} images.")
        self.recipe = ""  # whatever else decides the items, for `fingerprint`

    @property
    def fingerprint(self) -> str:
        """Tells a checkpoint whether these are the data that it was made on."""
        files = [(name, (self.folder.root / name).stat().st_size) for name in self.folder.names]
        labels = None if self.labels is None else self.labels.tolist()
        digest = hashlib.sha256(repr((files, labels)).encode()).hexdigest()[:12]
        return f"images {digest} (size {self.size}, augment {self.augment}, {self.recipe})"

    @property
    def contents(self) -> str:
        """A hash of the middle of each file, which tells apart files of one name and size."""
        total = hashlib.sha256()
        for name in self.folder.names:
            with (self.folder.root / name).open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - SAMPLE_BYTES, 0) // 2)
                total.update(file.read(SAMPLE_BYTES))
        return total.hexdigest()[:12]

    def __len__(self) -> int:
        return len(self.folder)

    def __getitem__(self, row: int) -> Any:
        return self.__getitems__([row])[0]

    def __getitems__(self, rows: Sequence[int]) -> list[Any]:
        rows = list(map(int, rows))
        inputs = self._augmented(rows) if self.augment else self.plain(rows)
        return list(inputs if self.labels is None else zip(inputs, self.labels[rows]))

    def plain(self, rows: Sequence[int]) -> Tensor:
        """Read these rows without augmentation.

        Returns:
            One tensor that holds them all.
        """
        return read(self.folder, rows, self.size)

    def _augmented(self, rows: Sequence[int]) -> Tensor:
        size, larger = self.size, round(MARGIN * self.size)
        corners = torch.randint(larger - size + 1, (len(rows), 2)).tolist()
        images = zip(read(self.folder, rows, larger), corners)
        x = torch.stack([image[:, i : i + size, j : j + size] for image, (i, j) in images])
        return _mirror(x, torch.rand(len(rows)) < 0.5)


class Stored(Images):
    """What frozen layers make of each image and of its mirror image.

    Each is computed when it is first asked for, and then kept in `file`, so that memory does not
    grow with the folder. A random crop cannot be stored, so mirroring is the only augmentation.
    """

    def __init__(
        self, images: Images, layers: nn.Module, device: torch.device, file: IO[bytes]
    ) -> None:
        super().__init__(images.folder, images.labels, images.size, images.augment)
        self.layers, self.device, self.file = layers, device, file
        self.offsets = np.full((len(images), 2), -1)  # in `file`: of each image, and of its mirror
        self.like = torch.empty(0)  # has the shape and dtype of one output

    def plain(self, rows: Sequence[int]) -> Tensor:
        return self._load([(row, 0) for row in rows])

    def _augmented(self, rows: Sequence[int]) -> Tensor:
        return self._load(list(zip(rows, (torch.rand(len(rows)) < 0.5).int().tolist())))

    def _load(self, views: list[tuple[int, int]]) -> Tensor:
        if new := sorted({view for view in views if self.offsets[view] < 0}):
            self._store(new)
        outputs = self.like.new_empty(len(views), *self.like.shape)
        for view, output in zip(views, outputs):
            self.file.seek(self.offsets[view])
            self.file.readinto(_bytes(output))  # type: ignore[attr-defined]
        return outputs

    @torch.no_grad()
    def _store(self, views: list[tuple[int, int]]) -> None:
        rows, mirrored = zip(*views)
        x = _mirror(read(self.folder, rows, self.size), torch.tensor(mirrored).bool())
        filled = x[torch.arange(GROUP * math.ceil(len(x) / GROUP)) % len(x)].to(self.device)
        with natively(self.device):
            outputs = torch.cat([self.layers(group) for group in filled.split(GROUP)]).cpu()
        self.like = outputs[0].clone()
        for view, output in zip(views, outputs):
            self.offsets[view] = self.file.seek(0, os.SEEK_END)
            self.file.write(_bytes(output.contiguous()))


def _bytes(x: Tensor) -> memoryview:
    """The memory of a contiguous tensor. NumPy itself has no bfloat16."""
    return x.view(-1).view(torch.uint8).numpy().data


def _mirror(x: Tensor, which: Tensor) -> Tensor:
    return torch.where(which.view(-1, 1, 1, 1), x.flip(3), x)
