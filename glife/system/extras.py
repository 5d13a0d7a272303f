"""How to add an optional part to this very install, be it a clone, a uv tool or a pipx app."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

EXTRAS = {"plot": "matplotlib", "mpi": "mpi4py"}  # and a module that each brings


@contextmanager
def needs_extra(extra: str, job: str) -> Iterator[None]:
    """Put around the imports of an optional package, to say what to install if they fail."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{job} needs {error.name}; {advice(extra)}", name=error.name) from None


def advice(extra: str, package: str | None = None) -> str:
    """The command names the place that glife came from, because the name on PyPI is another project's."""
    import shlex
    from importlib.util import find_spec
    from subprocess import list2cmdline

    installer, source, editable = _origin()
    more, extras = [package] if package else [], [extra]
    if installer in ("uv tool", "pipx"):  # these start afresh, so ask again for what is there
        extras = [name for name, module in EXTRAS.items() if name == extra or find_spec(module)]
    wanted = f"[{','.join(extras)}]"
    target = ["-e"] * editable + [f"glife{wanted} @ {source}" if "://" in source else source + wanted]
    command = {
        "uv tool": ["uv", "tool", "install", "--force", *target, *(f"--with={name}" for name in more)],
        "pipx": ["pipx", "install", "--force", *target, *(f"--preinstall={name}" for name in more)],
        "uv": ["uv", "pip", "install", "--python", sys.executable, *target, *more],
    }.get(installer, [sys.executable, "-m", "pip", "install", *target, *more])
    line = (list2cmdline if os.name == "nt" else shlex.join)(command)
    return f"in glife's source folder, run: {line}" if source == "." else f"run: {line}"


def _origin() -> tuple[str, str, bool]:
    """Who installed glife, from which path or URL, and whether it runs in place there."""
    import json
    from importlib.metadata import PackageNotFoundError, distribution
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    installer, record = "pip", {}
    with suppress(PackageNotFoundError):
        installed = distribution("glife")
        installer = (installed.read_text("INSTALLER") or installer).strip()
        record = json.loads(installed.read_text("direct_url.json") or "{}")
    for name, receipt in (("uv tool", "uv-receipt.toml"), ("pipx", "pipx_metadata.json")):
        if os.path.exists(os.path.join(sys.prefix, receipt)):
            installer = name
    source = record.get("url", ".")
    if vcs := record.get("vcs_info"):
        source = f"{vcs['vcs']}+{source}@{vcs.get('requested_revision', '')}".removesuffix("@")
    elif source.startswith("file:"):
        source = url2pathname(urlsplit(source).path)
    return installer, source, record.get("dir_info", {}).get("editable", False)
