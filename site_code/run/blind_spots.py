"""The ways of reading that no hook sees. A run that uses one is not reused without `depends`."""

import re
import sys
from collections.abc import Collection, Iterable

# These read files from native code.
_NATIVE_READERS = (
    *(f"pyarrow.{part}" for part in ("_parquet", "_csv", "_dataset", "_feather", "_json", "_orc")),
    *("polars", "duckdb", "h5py", "tables", "netCDF4", "cv2", "tensorflow", "soundfile", "lmdb"),
    *("rasterio", "pyogrio", "fiona", "xgboost", "lightgbm", "safetensors", "tokenizers", "av"),
    *("sentencepiece", "onnxruntime", "pymupdf", "torchvision", "torchaudio", "dbm"),
    *("apsw", "adbc_driver_sqlite", "pysqlite3"),
)
_NATIVE_IF_NAMED = ("pyarrow", "lxml", "ctypes", "cffi")  # Other libraries load these in passing.
_CALLS = re.compile(
    r"\b(?:jit\.load|torch\.from_file|fwalk|dir_fd|st_[mca]time\w*|get[mca]time)\b"
    r"|\bset_authorizer\b"  # It takes the place of the one that sees SQLite's ATTACH.
)


def blind_spot(sources: Iterable[str], imported: Collection[str]) -> str:
    """What the author's `sources` use that cannot be watched, or nothing."""
    found = [name.partition(".")[0] for name in _NATIVE_READERS if name in sys.modules]
    found += [name for name in _NATIVE_IF_NAMED if name in imported]
    found += [call for source in sources for call in _CALLS.findall(source)]
    return f"it uses {found[0]}" if found else ""
