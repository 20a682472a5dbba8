"""The interface between the pipeline and the output formats."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, ClassVar, Protocol, TypeVar

from idrscan.batch import ScoredBatch
from idrscan.storage.output import compress_bytes

BatchT_contra = TypeVar("BatchT_contra", contravariant=True)
PartT = TypeVar("PartT")
BatchFormatter = Callable[[ScoredBatch], bytes | bytearray]


class Writer(Protocol[BatchT_contra, PartT]):
    """The protocol of an output format: `render` runs in parallel, and `write` sequentially."""

    @property
    def is_resumable(self) -> bool:
        """Whether `render` returns bytes, which can be stored to resume an interrupted run."""

    def render(self, batch: BatchT_contra, /) -> PartT:
        """Convert `batch` to one part of the output. This runs on a thread or a Dask worker."""

    def write(self, stream: BinaryIO, parts: Iterable[PartT], /) -> None:
        """Write the complete output, made of `parts` in input order, to `stream`."""


class PredictionWriter(Writer[ScoredBatch, Any], Protocol):
    """A `Writer` of predictions."""

    @property
    def header(self) -> bytes:
        """The bytes that precede the first part in a resumable run's partial file."""

    @property
    def is_concatenated(self) -> bool:
        """Whether the output is `header` followed by the parts, which are already compressed."""


@dataclass(frozen=True, eq=False, repr=False)
class TextWriter:
    """A writer of `header_text`, followed by the output of `format_batch` for each batch."""

    header_text: bytes
    format_batch: BatchFormatter
    compression: str
    is_resumable: ClassVar[bool] = True
    is_concatenated: ClassVar[bool] = True

    @property
    def header(self) -> bytes:
        return compress_bytes(self.header_text, self.compression)

    def render(self, batch: ScoredBatch) -> bytes | bytearray:
        text = self.format_batch(batch)
        if self.compression:
            return compress_bytes(bytes(text), self.compression)
        return text

    def write(self, stream: BinaryIO, parts: Iterable[bytes | bytearray]) -> None:
        stream.write(self.header)
        stream.writelines(parts)


@dataclass(frozen=True, eq=False, repr=False)
class StructureWriter:
    """A writer for molecular viewers; `write_chains` receives all results of `collect_scores`."""

    collect_scores: Callable[[ScoredBatch], Any]
    write_chains: Callable[[BinaryIO, Iterator[Any]], None]
    header: ClassVar[bytes] = b""
    is_resumable: ClassVar[bool] = False
    is_concatenated: ClassVar[bool] = False

    def render(self, batch: ScoredBatch) -> Any:
        return self.collect_scores(batch)

    def write(self, stream: BinaryIO, parts: Iterable[Any]) -> None:
        self.write_chains(stream, iter(parts))
