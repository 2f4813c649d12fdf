"""What the command-line tests share. ctest sets the TEST_* variables."""
import json
import os
import pathlib
import shutil
import subprocess
import tempfile
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("TEST_BUILD_DIR", SOURCE / "build"))
KERNELS = pathlib.Path(os.environ.get("TEST_KERNEL_DIR", BUILD / "kernels"))
RESIDENCY = BUILD / "bin" / "residency"
FAKE_HIP = BUILD / "tests" / "libfake_hip.so"
CLANG_NAME = os.environ.get("TEST_CLANG", shutil.which("clang-22"))
CLANG = pathlib.Path(CLANG_NAME).resolve() if CLANG_NAME else None  # None in a build without HIP.
PUBLIC_RUNS = sorted((SOURCE / "results" / "amd").glob("*/*/imported-counter.json"))
CASES = SOURCE / "tests" / "cases"
RELEASED = SOURCE / "tests" / "released"
H100_FULL = next((SOURCE / "results" / "nvidia").glob("*/*/cuda-13.0-*-full.json"))
NO_GPU = {"RESIDENCY_HIP_LIBRARY": "/nonexistent/libamdhip64.so", "CUDA_VISIBLE_DEVICES": ""}

WITHOUT_HIP = "this build has no HIP back end"

needs_clang_22 = unittest.skipUnless(
    CLANG and "version 22." in subprocess.check_output([CLANG, "--version"], text=True), "needs clang 22")
needs_hip = unittest.skipUnless(CLANG, WITHOUT_HIP)


def skip_without_hip():
    if not CLANG:
        raise unittest.SkipTest(WITHOUT_HIP)


def needs_probes(*targets):
    return unittest.skipUnless(all((KERNELS / f"{each}.hsaco").exists() for each in targets),
                               f"RESIDENCY_GPU_TARGETS leaves out one of {targets}")


def strict_json(text):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")
    return json.loads(text, parse_constant=refuse)


def llvm(tool, *arguments):
    skip_without_hip()
    return subprocess.check_output([CLANG.parent / tool, *map(str, arguments)], text=True)


def stand_in(devices="mi210", **settings):
    skip_without_hip()
    return {**NO_GPU, "RESIDENCY_HIP_LIBRARY": str(FAKE_HIP), "FAKE_HIP_DEVICES": devices, **settings}


def metadata_of(code_object):
    """Each kernel's scalar metadata, as llvm-readelf prints it."""
    kernels = []
    for line in llvm("llvm-readelf", "--notes", code_object).splitlines():
        if line.startswith("  - ."):
            kernels.append({})
        if line.startswith(("  - .", "    .")):
            key, _, value = line[5:].partition(":")
            kernels[-1][key] = int(value) if value.strip().isdigit() else value.strip()
    return kernels


class Case(unittest.TestCase):
    """Each test runs in an empty folder, with a cache of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def environment(self, env=None):
        return {**os.environ, "XDG_CACHE_HOME": str(self.folder / "cache"), "ASAN_OPTIONS": "exitcode=99",
                "UBSAN_OPTIONS": "exitcode=99", **(NO_GPU if env is None else env)}

    def call(self, *arguments, status=0, env=None, program=RESIDENCY, **options):
        """A string of arguments is split at spaces. Anything else is one argument."""
        if not program:
            skip_without_hip()
        words = [word for each in arguments for word in (each.split() if type(each) is str else [str(each)])]
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([program, *words], env=self.environment(env), stderr=subprocess.PIPE, text=True,
                              errors="replace", timeout=300, **options)
        self.assertIn(done.returncode, status if isinstance(status, tuple) else (status,), f"{words}\n{done.stderr}")
        return done

    def json(self, *arguments, **options):
        return strict_json(self.call(*arguments, "--json", **options).stdout)

    def refused(self, arguments, message, status=2, **options):
        self.assertIn(message, self.call(arguments, status=status, **options).stderr)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, dict):
            contents = json.dumps(contents)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def read(self, name):
        return strict_json((self.folder / name).read_text())

    def compile(self, source, output, target, *flags):
        """A bare code object. Returns the compiler's remarks."""
        self.write("source.hip", source)
        return self.call("-x hip --offload-device-only --no-gpu-bundle-output -nogpulib -nogpuinc -O1 -Wno-inline-asm",
                         f"--offload-arch={target} source.hip -o {output}", *flags, program=CLANG).stderr


def kernel_source(name, block=1024, vgprs=1, agprs=0, sgprs=0, lds=0, attributes=""):
    """A kernel that names its highest registers. `sgprs` leaves out the extras."""
    clobbers = ", ".join(f'"{kind}{count - 1}"' for kind, count in [("v", vgprs), ("a", agprs), ("s", sgprs)] if count)
    shared = f'__attribute__((shared)) char lds[{lds}]; asm volatile("" :: "s"((__attribute__((address_space(3))) char *)lds));' if lds else ""
    return (f"__attribute__((global, amdgpu_flat_work_group_size({block}, {block}){attributes})) void {name}() "
            f'{{ {shared} asm volatile("" ::: {clobbers}); }}\n')


NEW_GPU = {"name": "new-gpu", "cus": 7, "shader_engines": 2, "architecture": {
    "wave_size": 32, "simds_per_cu": 2, "waves_per_simd": 12, "vgprs_per_simd": 768, "vgpr_granule": 12,
    "lds_per_cu": 102400, "lds_per_block": 51200, "lds_granule": 1280, "barriers_per_cu": 10}}
