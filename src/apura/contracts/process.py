"""Settings for a process that is ours alone. A library call must not impose them on its caller."""

import gc
import os

# Imports and articles make many objects and few cycles; the default of 700 collects far too often.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def tune_process() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Our matrices are small, and starting NumPy's threads costs more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
