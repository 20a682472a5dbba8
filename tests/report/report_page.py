"""A page object that operates the report through mouse, touch and keyboard events."""

import json
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

from browser_driver import KEY_CODES, CommandError, wait_until

WIDE_VIEWPORT = (1280, 900)
NARROW_VIEWPORT = (375, 700)


class ReportPage:
    """A page object for the report in `browser`. Each action waits for rendering to finish."""

    def __init__(self, browser):
        self.browser = browser
        self.evaluate = browser.evaluate

    def open(self, path, fragment=None, *, viewport=WIDE_VIEWPORT, **state):
        """Load the report at `path`, with `fragment` or else a URL fragment encoding `state`."""
        self.browser.navigate("about:blank")
        self.browser.set_viewport(*viewport)
        self.browser.navigate(f"{path.resolve().as_uri()}#{fragment or urlencode(state)}")
        self.wait_until_rendered()

    def wait_for(self, condition):
        wait_until(lambda: self.evaluate(f"Boolean({condition})"), condition)

    def wait_until_rendered(self):
        self.wait_for("document.querySelector('main')?.ariaBusy === 'false'")

    def wait_for_link(self, **expected_state):
        """Wait until the URL fragment matches `expected_state`; return all its parameters."""

        def get_matching_state():
            state = dict(parse_qsl(self.evaluate("location.hash.slice(1)")))
            return state if expected_state.items() <= state.items() else None

        return wait_until(get_matching_state, f"a link with {expected_state}")

    def go_back_to_table(self):
        """Press Back, and wait until the table of proteins is shown."""

        def is_table_visible():
            # A command fails if the document is replaced while it runs.
            with suppress(CommandError):
                return self.evaluate("document.querySelector('#proteome')?.hidden === false")
            return False

        self.browser.send_page_command("browsingContext.traverseHistory", delta=-1)
        wait_until(is_table_visible, "the table of proteins")

    def query_all(self, selector, expression):
        """Evaluate the JavaScript `expression` for each `element` that matches `selector`."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{elements}.map((element) => ({expression}))")

    def query(self, selector, expression):
        return self.query_all(selector, expression)[0]

    def get_texts(self, selector):
        return self.query_all(selector, "element.textContent")

    def get_text(self, selector):
        return self.get_texts(selector)[0]

    def get_attributes(self, selector, name):
        return self.query_all(selector, f"element.getAttribute({json.dumps(name)})")

    def get_box(self, selector):
        return self.query(selector, "element.getBoundingClientRect().toJSON()")

    def is_visible(self, selector):
        return self.query(selector, "element.checkVisibility()")

    def scroll_to(self, selector):
        """Scroll the first match of `selector` into view, and return its bounding box."""
        element = f"document.querySelector({json.dumps(selector)})"

        def get_box_if_visible():
            self.evaluate(f"{element}.scrollIntoView({{block: 'center'}})")
            # A browser may still scroll back to a field that was edited, in the next frame.
            self.evaluate("new Promise(requestAnimationFrame)")
            box = self.get_box(selector)
            return box if box["bottom"] > 0 and box["top"] < self.evaluate("innerHeight") else None

        return wait_until(get_box_if_visible, f"{selector} in the viewport")

    def click(self, selector, pointer_type="mouse"):
        box = self.scroll_to(selector)
        centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.drag([centre], pointer_type=pointer_type)

    def follow_link(self, selector, visible_view):
        self.click(selector)
        self.wait_for(f"!document.querySelector('{visible_view}').hidden")
        self.wait_until_rendered()

    def hover(self, point):
        self.browser.perform_actions(_create_pointer("mouse", 0, [_create_move(point)]))

    def drag(self, *paths, pointer_type="mouse"):
        """Press a pointer at the first point of each of `paths`, and release it at the last."""
        pointers = []
        for index, path in enumerate(paths):
            actions = [_create_move(path[0]), {"type": "pointerDown", "button": 0}]
            actions += [_create_move(point) for point in path[1:]]
            actions.append({"type": "pointerUp", "button": 0})
            pointers.append(_create_pointer(pointer_type, index, actions))
        self.browser.perform_actions(*pointers)
        self.wait_until_rendered()

    def press(self, *keys):
        """Press each of `keys`: a character, a key's name, or a tuple of keys to hold together."""
        actions = []
        for key in keys:
            names = key if isinstance(key, tuple) else (key,)
            values = [KEY_CODES.get(name, name) for name in names]
            actions += [{"type": "keyDown", "value": value} for value in values]
            actions += [{"type": "keyUp", "value": value} for value in reversed(values)]
        self.browser.perform_actions({"type": "key", "id": "keyboard", "actions": actions})
        self.wait_until_rendered()

    def fill(self, selector, text):
        """Set the field `selector` to `text` in one input event, as pasting does."""
        self.query(selector, "element.focus(), element.select()")
        self.evaluate(f"document.execCommand('insertText', false, {json.dumps(text)})")
        self.wait_until_rendered()

    def select_option(self, selector, value):
        self.query(
            selector,
            f"element.value = {json.dumps(value)}, "
            "['input', 'change'].map((type) => element.dispatchEvent(new Event(type)))",
        )
        self.wait_until_rendered()

    def download(self, selector):
        """Click `selector`, and return the name and the content of the file that it saves."""
        directory = self.browser.download_directory

        def find_complete_file():
            paths = list(directory.iterdir())
            if len(paths) != 1 or paths[0].suffix in (".crdownload", ".part"):
                return None
            is_complete = not paths[0].name.startswith(".") and paths[0].stat().st_size > 0
            return paths[0] if is_complete else None

        self.click(selector)
        path = wait_until(find_complete_file, f"the download of {selector}")
        content = path.read_bytes()
        path.unlink()
        return path.name, content

    def download_text(self, selector):
        return self.download(selector)[1].decode()

    def copy(self, selector):
        """Click `selector`, and return the clipboard text, which is read by pasting it."""
        self.query("#toast", "element.replaceChildren()")
        self.click(selector)
        self.wait_for("document.querySelector('#toast').textContent.startsWith('Copied')")
        self.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
        self.press(("Control", "v"))
        self.wait_for("document.activeElement.value")
        return self.query("body > textarea", "element.remove(), element.value")


def _create_move(point):
    return {"type": "pointerMove", "x": round(point[0]), "y": round(point[1])}


def _create_pointer(pointer_type, index, actions):
    return {
        "type": "pointer",
        "id": f"{pointer_type}-{index}",
        "parameters": {"pointerType": pointer_type},
        "actions": actions,
    }
