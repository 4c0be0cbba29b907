"""How much one file, or one set of files, may ask of the machine."""

from dataclasses import dataclass, replace

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.paths import is_classroom

MB = 2**20
MAX_CELL = 100_000
MAX_COLUMNS = 16_384


@dataclass(frozen=True)
class Limits:
    file_bytes: int
    unpacked_bytes: int
    rows: int
    cells: int
    tables: int
    """How many files may be joined into one table."""

    def too_many_rows(self, name: str) -> InputError:
        return InputError(
            msg("{name} has over {rows:,} lines. Split it.", name=name, rows=self.rows)
        )

    def check_shape(self, name: str, rows: int, columns: int) -> None:
        if rows > self.rows:
            raise self.too_many_rows(name)
        if columns > MAX_COLUMNS:
            raise InputError(
                msg(
                    "{name} has {columns:,} columns. The limit is {max_columns:,}.",
                    name=name,
                    columns=columns,
                    max_columns=MAX_COLUMNS,
                )
            )
        if rows * columns > self.cells:
            raise InputError(
                msg("{name} spans over {cells:,} cells. Split it.", name=name, cells=self.cells)
            )


OWN = Limits(200 * MB, 1000 * MB, rows=2_000_000, cells=50_000_000, tables=5000)
CLASSROOM = Limits(20 * MB, 50 * MB, rows=100_000, cells=2_000_000, tables=100)


def most_unpacked(packed_bytes: int) -> int:
    """Real data packs to a tenth or so. Only endless repetition packs to under a hundredth."""
    return 8 * MB + 100 * packed_bytes


def limits() -> Limits:
    return CLASSROOM if is_classroom() else OWN


def limits_for(size: int, name: str) -> Limits:
    """For a file of this many bytes, and for all that is packed inside it."""
    general = limits()
    if size > general.file_bytes:
        megabytes = general.file_bytes // MB
        raise InputError(
            msg("{name} is larger than {megabytes} MB. Split it.", name=name, megabytes=megabytes)
        )
    # Plain text has at most a row or a cell a byte, so these bind only what is packed or padded.
    return replace(
        general,
        unpacked_bytes=min(general.unpacked_bytes, most_unpacked(size)),
        rows=min(general.rows, 100_000 + size),
        cells=min(general.cells, 1_000_000 + 20 * size),
    )


def too_much_unpacked(name: str, most: int) -> InputError:
    megabytes = most // MB
    return InputError(
        msg(
            "{name} unpacks to over {megabytes} MB, which is the limit for a file of its size. "
            "Give its content as plain text or CSV, or split it.",
            name=name,
            megabytes=megabytes,
        )
    )
