"""Make the pictures in docs/images from `ifu demo`. scripts/screenshots runs this."""

import io
import os
import pty
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

IMAGES = Path(__file__).resolve().parents[1] / "docs/images"
IFU = (sys.executable, "-m", "ifu")
COLUMNS = 124
# Black, red, green, yellow, blue, magenta, cyan and white.
COLOURS = ["181c24", "f4737d", "4cc38a", "eab040", "6cabff", "b893f7", "5fd0d8", "e3e7ee"]
TERMINAL = """<meta charset="utf-8"><pre style="width: max-content; margin: 0; padding: 18px 22px;
background: {background}; color: {foreground}; font: 13px/1.4 'DejaVu Sans Mono', monospace"
>{code}</pre>"""


def on_terminal(folder: Path, *arguments: str) -> str:
    """What the command prints to a terminal's stdout, colour included."""
    reader, writer = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "COLUMNS": str(COLUMNS)}
    output = b""
    with subprocess.Popen([*IFU, *arguments], cwd=folder, stdout=writer, env=environment):
        os.close(writer)
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(reader, 65536):
                output += chunk
    return output.decode().replace("\r\n", "\n")


def draw_terminal(page: Page, text: str) -> None:
    console = Console(file=io.StringIO(), record=True, width=COLUMNS)
    console.print(Text.from_ansi(text.rstrip()))
    colours = [tuple(bytes.fromhex(colour)) for colour in COLOURS]
    theme = TerminalTheme(colours[0], colours[-1], colours)
    page.set_content(console.export_html(theme=theme, code_format=TERMINAL, inline_styles=True))
    page.locator("pre").screenshot(path=IMAGES / "terminal.png")


def main() -> None:
    if (chromium := shutil.which("chromium")) is None:
        sys.exit("Chromium is not on PATH. Run scripts/install-services chromium.")
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        demo = Path(scratch)
        subprocess.run([*IFU, "demo", demo], stdout=subprocess.DEVNULL, check=True)
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
        page.goto((demo / "report.html").as_uri())
        page.screenshot(path=IMAGES / "overview.png")
        page.click("nav a[href='#conflicts']")
        page.locator(".item", has_text=".cu:").filter(has_text="keep-guards").first.click()
        page.set_viewport_size({"width": 1280, "height": 920})
        page.mouse.move(0, 0)
        page.screenshot(path=IMAGES / "report.png")
        merged = on_terminal(demo / "fork", "merge")
        draw_terminal(browser.new_page(offline=True), f"$ ifu merge\n{merged}")


if __name__ == "__main__":
    main()
