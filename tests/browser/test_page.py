"""The shared page in headless Chromium. ROOFWALK names the program that writes it."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

SAMPLE = Path(__file__).parents[2] / "resources/sample.json.gz"
HOSTILE = "</script><img src=x onerror=window.ran=1>\"'&lt;"
WHITE = "rgb(255, 255, 255)"


def synthetic_trace(gemm_us):
    """Three steps of three matmuls, whose times sort one way by value and another as text."""
    events = []

    def add(category, name, start, length, **args):
        on_gpu = category == "kernel"
        events.append({"ph": "X", "cat": category, "name": name, "ts": start, "dur": length,
                       "pid": 0 if on_gpu else 1, "tid": 7 if on_gpu else 1, "args": args})

    for step in range(3):
        now = 1000 + step * 20_000
        add("user_annotation", f"ProfilerStep#{step}", now, 20_000)
        for size, kernel, length in [(4096, HOSTILE, gemm_us), (2048, "b", 900), (1024, "c", 80)]:
            add("user_annotation", HOSTILE, now + 1, 30)
            add("cpu_op", "aten::mm", now + 2, 20, **{
                "Input Dims": [[size, size]] * 2, "Input type": ["c10::BFloat16"] * 2})
            add("cuda_runtime", "cudaLaunchKernel", now + 5, 5, correlation=now)
            add("kernel", kernel, now + 10, length, correlation=now, device=0, stream=7)
            now += length + 40
    return json.dumps({"traceEvents": events,
                       "deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3"}]})


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "disable-smooth-scrolling"]:
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # without it, Chromium refuses to run as root
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.folder / "before.json").write_text(synthetic_trace(12_000))
        (cls.folder / "after.json").write_text(synthetic_trace(6_000))
        for arguments in [["report", "before.json", "--html", "run.html"],
                          ["report", SAMPLE, "--html", "sample.html"],
                          ["compare", "before.json", "after.json", "-o", "change.html"]]:
            subprocess.run([os.path.abspath(os.environ["ROOFWALK"]), *arguments], cwd=cls.folder,
                           check=True, stdout=subprocess.DEVNULL)
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)

    def open(self, name, width=1366, scheme="light", media="screen", scripts=True, at=""):
        command = self.browser.execute_cdp_cmd
        command("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        command("Emulation.setDeviceMetricsOverride",
                {"width": width, "height": 768, "deviceScaleFactor": 1, "mobile": False})
        command("Emulation.setEmulatedMedia",
                {"media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.browser.get("about:blank")
        self.browser.get((self.folder / name).as_uri() + at)
        self.assertIn("Roofwalk", self.browser.title)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)",
            selector)

    def style(self, selector, name):
        return self.browser.execute_script(
            "return getComputedStyle(arguments[0])[arguments[1]]", self.one(selector), name)

    def is_visible(self, selector):
        return self.browser.execute_script(
            "return arguments[0].checkVisibility()", self.one(selector))

    def centred(self, element):
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def hover(self, selector):
        element = self.centred(self.one(selector))
        ActionChains(self.browser, duration=0).move_to_element(element).perform()

    def sort_by(self, title, section):
        """Clicks a column's title, and returns the column's cells."""
        table = self.browser.find_element(By.XPATH, f"//section[h2='{section}']//table")
        button = table.find_element(By.XPATH, f".//th/button[.='{title}']")
        self.centred(button).click()
        return self.browser.execute_script(
            "const [table, at] = [arguments[0], arguments[1].parentElement.cellIndex];"
            "return [...table.rows].slice(1).map((row) => row.cells[at].textContent)",
            table, button)

    def test_the_page_is_the_only_request(self):
        for name in ["run.html", "sample.html", "change.html"]:
            self.browser.get_log("performance")
            self.open(name)
            messages = [json.loads(entry["message"])["message"]
                        for entry in self.browser.get_log("performance")]
            requests = [message["params"]["request"]["url"] for message in messages
                        if message["method"] == "Network.requestWillBeSent"]
            self.assertEqual(requests, [(self.folder / name).as_uri()])

    def test_the_policy_stops_a_script_that_is_not_the_pages_own(self):
        page = (self.folder / "run.html").read_text()
        (self.folder / "edited.html").write_text(
            page.replace("<main>", "<main><script>window.ran = 1</script>"))
        self.open("edited.html")
        self.assertIsNone(self.browser.execute_script("return window.ran"))
        self.assertIn("Content Security Policy", self.browser.get_log("browser")[0]["message"])

    def test_ops_sort_by_value_and_the_total_stays_last(self):
        self.open("run.html")
        self.assertEqual(self.sort_by("Per call", "Ops"), ["12.0 ms", "900 µs", "80.0 µs", ""])
        self.assertEqual(self.sort_by("Per call", "Ops"), ["80.0 µs", "900 µs", "12.0 ms", ""])
        self.assertEqual(self.texts("th[aria-sort=ascending]"), ["Per call"])

    def test_a_comparison_sorts(self):
        self.open("change.html")
        self.assertEqual(self.sort_by("Before", "By op")[0], "12.0 ms")
        self.assertEqual(self.texts(".lane-titles .heading"), ["Before", "After"])

    def test_the_tree_and_findings_open_without_scripts(self):
        self.open("run.html", scripts=False)
        for fold in [".tree details:not([open])", ".fold:not([open])"]:
            details = self.one(fold)
            inside = details.find_element(By.XPATH, "*[2]")
            self.assertFalse(inside.is_displayed())
            details.find_element(By.TAG_NAME, "summary").send_keys(Keys.ENTER)
            self.assertTrue(inside.is_displayed())
        self.assertEqual(self.texts(".card, .zoom"), [])
        self.assertIn("Step", self.one(".scroller .heading").text)

    def test_a_link_opens_its_finding(self):
        self.open("run.html")
        self.assertFalse(self.is_visible("#finding-1 .inside"))
        self.open("run.html", at="#finding-1")
        self.assertTrue(self.is_visible("#finding-1 .inside"))

    def test_a_dot_shows_its_op_and_leads_to_its_row(self):
        self.open("run.html")
        self.hover(".drawing a[href='#op-2'] circle")
        card = self.one(".card").text
        for part in ["aten::mm", "2048", "900 µs", "19.1 TFLOP/s"]:  # 2 × 2048³ FLOPs in 900 µs
            self.assertIn(part, card)
        ActionChains(self.browser).click().perform()
        self.assertIn("900 µs", self.one("tr:target").text)

    def test_arrows_go_from_dot_to_dot(self):
        self.open("run.html")
        self.browser.execute_script("document.querySelector('.drawing a').focus()")
        ActionChains(self.browser).send_keys(Keys.RIGHT, Keys.RIGHT).perform()
        self.assertIn("80.0 µs", self.one(".card").text)
        ActionChains(self.browser).send_keys(Keys.ESCAPE).perform()
        self.assertFalse(self.is_visible(".card"))

    def test_the_timeline_zooms(self):
        self.open("run.html")
        width = self.one(".sheet").rect["width"]
        self.assertNotIn("c · 80.0 µs", self.texts(".lane b"))
        self.one(".scroller").send_keys("++++")
        self.assertAlmostEqual(self.one(".sheet").rect["width"] / width, 16, places=1)
        self.assertIn("c · 80.0 µs", self.texts(".lane b"))

    def test_hostile_names_stay_text(self):
        for name in ["run.html", "change.html"]:
            self.open(name)
            self.hover("rect[data-time='12.0 ms']")
            self.assertEqual(self.texts(".card b"), [HOSTILE])
            self.assertIn(HOSTILE + " · 12.0 ms", self.texts(".lane b"))
            self.assertEqual(self.texts("img"), [])
            self.assertIsNone(self.browser.execute_script("return window.ran"))

    def test_dark_reaches_the_charts(self):
        self.open("sample.html")
        self.assertEqual(self.style(".drawing rect", "fill"), WHITE)
        self.open("sample.html", scheme="dark")
        self.assertEqual(self.style("#section-1", "backgroundColor"), "rgb(29, 33, 40)")
        self.assertEqual(self.style(".drawing rect", "fill"), "rgb(29, 33, 40)")
        self.assertEqual(self.style(".drawing text[font-weight]", "fill"), "rgb(227, 231, 237)")

    def test_print_is_light_and_opens_the_findings(self):
        self.open("run.html", scheme="dark", media="print", scripts=False)
        self.assertEqual(self.style(".drawing rect", "fill"), WHITE)
        self.assertTrue(self.is_visible("#finding-1 .inside"))
        self.assertFalse(self.is_visible("nav"))

    def test_a_phone_does_not_scroll_sideways(self):
        for name in ["sample.html", "change.html"]:
            self.open(name, width=390, at="#finding-1")
            self.assertLessEqual(
                self.browser.execute_script("return document.documentElement.scrollWidth"), 390)
