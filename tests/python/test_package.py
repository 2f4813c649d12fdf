"""What pyproject.toml asks of CMake. A whole `pip install` would compile it all again, which is too slow for a test."""
import json
import re
import sys

from common import BUILD, SOURCE, Case

import residency

PYPROJECT = (SOURCE / "pyproject.toml").read_text()


def setting(key):
    return re.search(rf"^{re.escape(key)} = (.*)$", PYPROJECT, re.M)[1]


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts}


class Package(Case):
    def test_it_configures_without_the_programs_dependencies(self):
        defines = [f"-D{name}={value}" for name, value in re.findall(r'(\w+) = "(\w+)"', setting("cmake.define"))]
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("CLI11", "TBB", "benchmark", "CUDAToolkit")]
        self.call("-G Ninja -B tree -S", SOURCE, *defines, *hidden, program="cmake")
        commands = self.call("-C tree -t commands", *json.loads(setting("build.targets")), program="ninja").stdout
        self.assertIn("_core.", commands)
        self.assertNotRegex(commands, r"harness/(device|cli)/|-x hip|nvcc|sqlite")

    def test_what_is_installed_stands_alone(self):
        self.call("--install", BUILD, "--prefix site --component", *json.loads(setting("install.components")), program="cmake")
        package = self.folder / "site" / "residency"
        self.assertEqual(list(package.parent.iterdir()), [package])
        self.assertFalse([path for path in package.rglob("*") if path.is_symlink()])
        self.assertEqual(files_under(package / "results"), files_under(SOURCE / "results"))
        self.assertLessEqual(files_under(SOURCE / "harness" / "python" / "residency"), files_under(package))
        script = self.write("use.py", "import residency; print(residency.__file__, residency.score('model').answered)")
        printed = self.call(script, program=sys.executable, env={"PYTHONPATH": str(package.parent)}).stdout
        self.assertEqual(printed, f"{package}/__init__.py {residency.score('model').answered}\n")
        self.assertNotIn("libstdc++", self.call(*package.glob("_core*.so"), program="ldd").stdout)

    def test_the_version_is_found(self):
        self.assertEqual(re.search(setting("regex").strip("'"), (SOURCE / "CMakeLists.txt").read_text())["value"], residency.__version__)
