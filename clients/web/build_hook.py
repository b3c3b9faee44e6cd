"""Hatch build hook that bundles the web client into the server package. Also runs as a script."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, override
from urllib.parse import urlsplit
from urllib.request import url2pathname

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WEB_DIRECTORY = Path(__file__).resolve().parent
BUNDLE_DIRECTORY = WEB_DIRECTORY.parents[1] / "server" / "skirmish_server" / "web"

FONT_FILES = (
    "@fontsource/barlow/files/barlow-latin-400-normal.woff2",
    "@fontsource/barlow/files/barlow-latin-600-normal.woff2",
    "@fontsource/barlow-condensed/files/barlow-condensed-latin-600-normal.woff2",
)
BUNDLED_PACKAGES = ("preact", "@preact/signals", "@msgpack/msgpack", "idb", "@fontsource/barlow")
"""The npm packages whose licences are copied into `licences.txt`."""
TRANSPILE_PERMISSIONS = ("--allow-read", "--allow-write", "--allow-env", "--allow-run")
"""esbuild reads its settings from the environment, and runs as a subprocess."""


class BuildError(Exception):
    """Deno is missing, or a Deno command failed."""


class WebBuildHook(BuildHookInterface[Any]):
    @override
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            build_bundle()
        except BuildError as error:
            # In an editable install, a TypeScript error must not block work on the Python code.
            if version != "editable" or not BUNDLE_DIRECTORY.exists():
                raise
            self.app.display_warning(f"Keeping the previous web client bundle. {error}")


def build_bundle() -> None:
    """Build in a staging directory, and update `BUNDLE_DIRECTORY` only if the build succeeds."""
    with TemporaryDirectory(dir=BUNDLE_DIRECTORY.parent, prefix=".web-") as staging_path:
        staging_directory = Path(staging_path)
        _write_bundle(staging_directory)
        BUNDLE_DIRECTORY.mkdir(exist_ok=True)
        file_names = {file.name for file in staging_directory.iterdir()}
        for file_name in file_names:
            (staging_directory / file_name).replace(BUNDLE_DIRECTORY / file_name)
    for file in BUNDLE_DIRECTORY.iterdir():
        if file.name not in file_names:
            file.unlink()


def _write_bundle(output_directory: Path) -> None:
    script_path = str(output_directory / "table.js")
    _run_deno("bundle", "--frozen", "--platform=browser", "-o", script_path, "src/main.tsx")
    # Sort the theme first, so that a component's stylesheet can override it.
    stylesheets = sorted(
        WEB_DIRECTORY.glob("src/**/*.css"), key=lambda path: (path.parent.name != "theme", path)
    )
    css = b"\n".join(stylesheet.read_bytes() for stylesheet in stylesheets)
    (output_directory / "table.css").write_bytes(css)
    _run_deno(
        "run", "--frozen", *TRANSPILE_PERMISSIONS, "scripts/transpile.ts", str(output_directory)
    )
    for file in [*(WEB_DIRECTORY / "static").iterdir(), *_resolve_npm_paths(*FONT_FILES)]:
        shutil.copyfile(file, output_directory / file.name)
    entry_points = _resolve_npm_paths(*BUNDLED_PACKAGES)
    licences = [
        f"{package}\n\n".encode() + _get_licence_path(entry_point).read_bytes()
        for package, entry_point in zip(BUNDLED_PACKAGES, entry_points, strict=True)
    ]
    (output_directory / "licences.txt").write_bytes(b"\n\n".join(licences))


def _get_licence_path(entry_point: Path) -> Path:
    """Return the `LICENSE` file in the nearest parent directory of `entry_point`."""
    return next(path for parent in entry_point.parents if (path := parent / "LICENSE").exists())


def _resolve_npm_paths(*specifiers: str) -> list[Path]:
    program = "for (const specifier of Deno.args) console.log(import.meta.resolve(specifier))"
    urls = _run_deno("eval", "--frozen", program, *specifiers).splitlines()
    return [Path(url2pathname(urlsplit(url).path)) for url in urls]


def _run_deno(*arguments: str) -> str:
    """Run Deno in `WEB_DIRECTORY` and return its standard output."""
    # `deno.find_deno_bin()` searches the wrong environment under pip's build isolation.
    search_path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    deno_path = shutil.which("deno", path=search_path)
    if deno_path is None:
        raise BuildError("deno is not on PATH. Install the PyPI package `deno`.")
    process = subprocess.run(
        [deno_path, *arguments], cwd=WEB_DIRECTORY, capture_output=True, encoding="utf-8"
    )
    if process.returncode:
        raise BuildError(
            f"deno {arguments[0]} exited with status {process.returncode}:\n{process.stderr}"
        )
    return process.stdout


if __name__ == "__main__":
    try:
        build_bundle()
    except BuildError as error:
        sys.exit(str(error))
