"""The worker and one job, as a zip file that Python can run."""

import io
import zipfile
from pathlib import Path

from ifu import worker
from ifu.worker.spec import JobSpec

_WORKER = Path(worker.__file__).parent


def bundle(spec: JobSpec) -> bytes:
    start = f"from ifu_worker.main import main\n\nraise SystemExit(main({spec!a}))\n"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__main__.py", start)
        for path in sorted(_WORKER.glob("*.py")):
            archive.writestr(f"ifu_worker/{path.name}", path.read_bytes())
    return data.getvalue()
