"""Making the engine's environment with uv. QGIS's own packages are never touched."""

from __future__ import annotations

import os
import shutil
import subprocess  # nosec B404 # Runs only the engine and its installer.
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsSettings

from . import engine, environment, settings
from .child import Child
from .text import tr


def install(extras: list[str], feedback: QgsProcessingFeedback) -> Path:
    """Install or update the engine, and return its interpreter."""
    engine.stop_all()
    chosen = settings.setting(settings.PYTHON)
    folder = environment.managed_folder()
    python = environment.interpreter() if chosen else environment.python_in(folder)
    if chosen:
        feedback.pushInfo(tr("Checking {}, which is yours to install into.").format(python))
    else:
        _make_environment(folder, extras, feedback)
    feedback.setProgress(60)
    feedback.setProgressText(tr("Compiling the engine for this computer"))
    with tempfile.TemporaryDirectory() as scratch:
        engine.run("setup", {}, Path(scratch), feedback, python)
    if not chosen:
        environment.ready_marker().touch()
        for other in set(environment.home().glob("engine-*")) - {folder}:
            shutil.rmtree(other, ignore_errors=True)
    return python


def _make_environment(folder: Path, extras: list[str], feedback: QgsProcessingFeedback) -> None:
    wheels = settings.setting(settings.WHEELS)
    source = ["--no-index", "--find-links", wheels] if wheels else []
    uv = _uv(source, feedback)
    python = environment.python_in(folder)
    feedback.setProgress(10)
    if not (environment.ready_marker().exists() and python.exists()):
        feedback.setProgressText(tr("Making the environment"))
        shutil.rmtree(folder, ignore_errors=True)
        # Environments made from QGIS's own Python break on Windows and macOS.
        linux = sys.platform == "linux"
        base = (
            [">=3.10", "--python-preference", "system"] if linux else ["3.12", "--managed-python"]
        )
        _run([uv, "venv", "--no-project", "--python", *base, str(folder)], feedback)
    feedback.setProgress(20)
    feedback.setProgressText(tr("Downloading the engine's libraries (about 300 MB)"))
    command = [uv, "pip", "install", "--python", str(python), "--only-binary", ":all:", *source]
    command += ["--compile-bytecode", "-r", str(environment.REQUIREMENTS)]
    _run(command + [f"--extra={extra}" for extra in extras if extra != "roofs"], feedback)
    if "roofs" in extras:
        _add_torch([*command, "--extra=roofs"], bool(wheels), feedback)


def _add_torch(command: list[str], offline: bool, feedback: QgsProcessingFeedback) -> None:
    """PyTorch's own builds are for the CPU unless there is an NVIDIA GPU."""
    has_gpu = bool(shutil.which("nvidia-smi"))
    size = tr("about 3 GB, for the GPU") if has_gpu else tr("about 250 MB")
    feedback.setProgressText(tr("Downloading PyTorch ({})").format(size))
    if offline or not _run(
        [*command, f"--torch-backend={'auto' if has_gpu else 'cpu'}"], feedback, required=False
    ):
        feedback.pushWarning(
            tr("Downloading the general build of PyTorch instead: up to 3 GB on Linux.")
        )
        _run(command, feedback)


def _uv(source: list[str], feedback: QgsProcessingFeedback) -> str:
    """uv from the computer, or else fetched by the first Python that has pip."""
    target = environment.home() / "uv"
    places = [str(target / "bin"), str(target / "Scripts")]
    found = shutil.which("uv", path=os.pathsep.join([*places, os.environ.get("PATH", "")]))
    if found:
        return found
    feedback.setProgressText(tr("Downloading uv, the installer"))
    own = [sys.exec_prefix, str(Path(sys.exec_prefix, "bin")), str(Path(sys.executable).parent)]
    for path in (os.pathsep.join(own), None):
        python = shutil.which("python3", path=path) or shutil.which("python", path=path)
        # QGIS's Python finds its own library through this variable on Windows and macOS.
        kept = (
            {"PYTHONHOME": os.environ["PYTHONHOME"]} if path and "PYTHONHOME" in os.environ else {}
        )
        if python and _run([python, "-m", "pip", "--version"], feedback, kept, required=False):
            pip = [python, "-m", "pip", "install", "--upgrade", "--only-binary", ":all:", *source]
            _run([*pip, "--retries", "1", "--target", str(target), "uv"], feedback, kept)
            return str(shutil.which("uv", path=os.pathsep.join(places)))
    raise QgsProcessingException(
        tr("Set-up needs pip or uv. Install one (on Debian and Ubuntu, the package python3-pip).")
    )


def _run(
    command: list[str],
    feedback: QgsProcessingFeedback,
    variables: dict[str, str] | None = None,
    required: bool = True,
) -> bool:
    environment.home().mkdir(parents=True, exist_ok=True)
    variables = {
        # The system's certificates, by the old name and the new.
        "UV_NATIVE_TLS": "1",
        "UV_SYSTEM_CERTS": "1",
        "UV_PYTHON_INSTALL_DIR": str(environment.home() / "python"),
        **_proxy(),
        **(variables or {}),
    }
    options = environment.process_options(variables)
    child = Child(command, stderr=subprocess.STDOUT, cwd=environment.home(), **options)
    said = []
    for line in child.lines(feedback):
        # uv does not say how much is left, so each package that arrives moves the bar a little.
        feedback.setProgress(min(feedback.progress() + 2 * ("Downloaded" in line), 60))
        feedback.pushConsoleInfo(line.rstrip())
        said.append(line.strip())
    child.kill()
    if child.process.returncode and required:
        message = tr("Set-up failed; check the network connection and run it again. It said: {}")
        raise QgsProcessingException(message.format(" ".join(said[-4:])))
    return not child.process.returncode


def _proxy() -> dict[str, str]:
    """QGIS's HTTP proxy, as pip and uv read it."""
    stored = QgsSettings()
    host, port, user, password = (
        stored.value(f"proxy/proxy{key}", "", type=str)
        for key in ("Host", "Port", "User", "Password")
    )
    if not (stored.value("proxy/proxyEnabled", False, type=bool) and host):
        return {}
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
    address = f"http://{login}{host}:{port}".rstrip(":")
    return {"HTTP_PROXY": address, "HTTPS_PROXY": address}
