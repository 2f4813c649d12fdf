"""Each folder of the harness includes only those above it."""
import re
import unittest

from common import SOURCE

LAYERS = ["kernels", "util", "hardware", "model", "calculators", "binary", "result", "import", "analysis", "report",
          "python", "device", "measure", "cli"]


def folders_included_by(folder):
    """Each included folder, with one file that includes it."""
    sources = [path for path in folder.rglob("*") if path.suffix in (".hpp", ".cpp", ".hip", ".cu")]
    assert sources, folder
    return {included: path.name for path in sources
            for included in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE)}


class Layers(unittest.TestCase):
    def test_includes_go_one_way(self):
        harness = SOURCE / "harness"
        self.assertCountEqual([path.name for path in harness.iterdir() if path.is_dir()], LAYERS[1:])
        for depth, layer in enumerate(LAYERS):
            folder = SOURCE / layer if layer == "kernels" else harness / layer
            for included, source in folders_included_by(folder).items():
                self.assertIn(included, LAYERS[:depth + 1], f"{layer}/{source}")

    def test_no_device_can_ask_the_model(self):
        self.assertFalse({"model", "calculators", "analysis"} & set(folders_included_by(SOURCE / "harness" / "device")))
