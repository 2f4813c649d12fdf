import csv
import io
import os
import pathlib
import struct
import unittest

from binaries import FOR_TWO_TARGETS, HIP_STUBS, TWO_KERNELS, build_containers, compressed
from common import CLANG, NEW_GPU, Case, kernel_source, llvm, metadata_of, needs_clang_22

ROCRAND = next(pathlib.Path("/usr/lib").glob("*/librocrand.so.1"), None)


def summary(kernel):
    return kernel["target"], kernel["name"].removeprefix("again::"), kernel["block"], kernel["vgprs"], kernel["lds"], kernel["blocks_per_cu"]


@needs_clang_22
class Inspect(Case):
    def kernels(self, *arguments, **options):
        return self.json("inspect", *arguments, **options)["kernels"]

    def one(self, source, target, *flags, options=""):
        self.compile(source, "k.hsaco", target, *flags)
        kernel, = self.kernels("k.hsaco", options)
        return kernel

    def test_every_container(self):
        expected = [("gfx1100", "heavy()", 256, 99, 4096, 6), ("gfx1100", "ns::light()", 64, 8, 0, 32),
                    ("gfx90a", "heavy()", 256, 99, 4096, 4), ("gfx90a", "ns::light()", 64, 8, 0, 32)]
        for name, copies in build_containers(self).items():
            self.assertEqual(sorted(map(summary, self.kernels(name))), sorted(expected * copies), name)

    def test_code_object_versions(self):
        for version in (4, 5, 6):
            kernel = self.one(kernel_source("k", 384, vgprs=40), "gfx1100", f"-mcode-object-version={version}")
            self.assertEqual((kernel["unit"], kernel["blocks_per_cu"]), ("WGP", 5))
        # Version 3 differs from 4 in its header, and has no target in its metadata.
        self.compile(kernel_source("k", 256, vgprs=40), "k.hsaco", "gfx906", "-mcode-object-version=4")
        image = bytearray((self.folder / "k.hsaco").read_bytes().replace(b"amdhsa.target", b"amdhsa.unused"))
        image[8] = 1
        self.assertEqual([summary(each) for each in self.kernels(self.write("v3.hsaco", bytes(image)))], [("gfx906", "k()", 256, 40, 0, 6)])

    def test_modes_agprs_and_generic_targets(self):
        kernel = self.one(kernel_source("k", 384, vgprs=97), "gfx1100", "-mcumode -mwavefrontsize64")
        self.assertEqual((kernel["unit"], kernel["wave_size"], kernel["blocks_per_cu"]), ("CU", 64, 2))
        kernel = self.one(kernel_source("k", 256, vgprs=61, agprs=3), "gfx90a")
        self.assertEqual((kernel["vgprs"], kernel["agprs"], kernel["waves_per_simd"]), (64, 3, 7))
        self.compile(kernel_source("k", 256, vgprs=256, agprs=44), "k.hsaco", "gfx90a")
        without_count = (self.folder / "k.hsaco").read_bytes().replace(b".agpr_count", b".old_format")
        self.assertEqual(self.kernels(self.write("k.hsaco", without_count))[0]["agprs"], 44)
        self.assertEqual(self.one(kernel_source("k", 256, vgprs=24, agprs=24), "gfx908")["waves_per_simd"], 10)
        kernel = self.one(kernel_source("k", 128, vgprs=96), "gfx11-generic")
        self.assertEqual((kernel["waves_per_simd"], len(kernel["uncertain"])), (10, 1))
        self.assertEqual(self.kernels("k.hsaco --target rx7900xtx")[0]["waves_per_simd"], 16)

    def test_the_descriptor_overrules_the_metadata(self):
        kernel = self.one(kernel_source("k", 256, vgprs=2, attributes=", amdgpu_waves_per_eu(1, 4)"), "gfx906")
        self.assertEqual((kernel["metadata"]["vgprs"], kernel["vgprs"], kernel["waves_per_simd"]), (2, 52, 4))
        self.assertIn("the metadata understates VGPRs", self.call("inspect k.hsaco").stdout)

    def test_scratch(self):
        kernel = self.one("__attribute__((global)) void k(int i) { volatile int on_stack[100]; on_stack[i] = 1; }", "gfx906", options="--block 256")
        self.assertGreaterEqual(kernel["scratch"], 400)
        self.assertIn("only 32 waves", kernel["notes"][0])
        # 4 GiB hold 9.8 waves of 4 MiB for each of an MI210's 104 CUs.
        large = self.one("__attribute__((global)) void k(int i) { volatile int on_stack[16380]; on_stack[i] = 1; }", "gfx90a", options="--block 256 --target mi210")
        self.assertIn("only 8 waves per CU", large["notes"][0])

    def test_options_order_and_gate(self):
        self.compile(TWO_KERNELS, "k.hsaco", "gfx90a")
        self.assertRegex(self.call("inspect k.hsaco").stdout, r"cut 3 VGPRs to reach 5 waves +heavy\(\)\n.*ns::light\(\)\n$")
        self.assertEqual([summary(each) for each in self.kernels("k.hsaco --kernel ^h --block 128 --lds 12K")], [("gfx90a", "heavy()", 128, 99, 16384, 4)])
        self.assertIn("launch bound is 64", self.kernels("k.hsaco --kernel light --block 128")[0]["reason"])
        self.assertEqual(self.kernels("k.hsaco --architecture", self.write("gpu.json", {**NEW_GPU, "architecture": {**NEW_GPU["architecture"], "wave_size": 64}}))[0]["blocks_per_cu"], 3)
        self.call("inspect k.hsaco --min-occupancy 4")
        self.refused("inspect k.hsaco --min-occupancy 4.5", "heavy()", 1)
        self.refused("inspect k.hsaco --target gfx908 --min-occupancy 1", "It has code for gfx90a")
        self.refused("inspect k.hsaco --kernel (", "not a regular expression")

    def test_baseline(self):
        self.compile(kernel_source("a", 256, 96) + kernel_source("b", 256, 130) + kernel_source("c", 256, 8), "old.hsaco", "gfx90a")
        self.compile(kernel_source("a", 256, 97) + kernel_source("b", 256, 128) + kernel_source("d", 256, 8), "new.hsaco", "gfx90a")
        report = self.json("inspect new.hsaco --baseline old.hsaco")
        self.assertEqual([(each["name"], each["before"]["waves_per_simd"], each["after"]["waves_per_simd"]) for each in report["changes"]],
                         [("a()", 5, 4), ("b()", 3, 4)])
        self.assertIn("1 kernel lost a step and 1 gained one; 1 added and 1 removed", self.call("inspect new.hsaco --baseline old.hsaco").stdout)

    def test_names_stay_text(self):
        self.compile('extern "C" ' + kernel_source("abcdefghijkl"), "k.hsaco", "gfx90a")
        self.write("k.hsaco", (self.folder / "k.hsaco").read_bytes().replace(b"abcdefghijkl", b'=SUM("1,\x1b\xff")'))
        self.assertEqual(next(csv.DictReader(io.StringIO(self.call("inspect k.hsaco --csv").stdout)))["name"], "'=SUM(\"1,\\u001b\ufffd\")")
        self.assertEqual(self.kernels("k.hsaco")[0]["name"], '=SUM("1,\x1b\ufffd")')
        self.assertNotIn("\x1b", self.call("inspect k.hsaco").stdout)

    def test_damage_is_named_and_hides_nothing_else(self):
        self.write("two.hip", HIP_STUBS + TWO_KERNELS)
        self.call(f"{FOR_TWO_TARGETS} --offload-device-only two.hip -o plain.bundle", program=CLANG)
        self.compile(TWO_KERNELS, "k.hsaco", "gfx90a")
        bundle, image = (self.folder / "plain.bundle").read_bytes(), (self.folder / "k.hsaco").read_bytes()
        bomb = bytearray(compressed(bundle, 3, 1))
        bomb[16:24] = struct.pack("<Q", 1 << 40)
        self.write("tree/good/k.hsaco", image)
        self.write("tree/notes.txt", "not code")
        os.symlink("good/k.hsaco", "tree/link.hsaco")
        for contents, message in [(image[:2000], "the ELF section table"), (bundle[:9000], "bundle 1: the entry for gfx"),
                                  (bytes(bomb), "over the limit"), (compressed(bundle, 2, 0)[:-30], "the compressed bundle is cut short"),
                                  (image.replace(b"\xaeamdhsa.kernels", b"\xc1amdhsa.kernels"), "the metadata note"),
                                  (b"KPAK" + bytes(20), "kpack archive"), (b"", "no AMD GPU code")]:
            self.write("tree/bad.hsaco", contents)
            self.assertRegex(self.call("inspect tree", status=2).stderr, f"^residency: tree/bad.hsaco: .*{message}.*\n$")
            self.assertEqual(len(self.kernels("tree", status=2)), 2)

    def test_binaries_without_code_objects_say_what_to_pass(self):
        self.write("two.hip", HIP_STUBS + TWO_KERNELS)
        self.call(f"{FOR_TWO_TARGETS} -fgpu-rdc -c two.hip -o rdc.o", program=CLANG)
        self.refused("inspect rdc.o", "Pass the linked program")
        self.call(f"{FOR_TWO_TARGETS} -c two.hip -o split.o", program=CLANG)
        llvm("llvm-objcopy", f"--add-section=.rocm_kpack_ref={self.write('ref', 'x')}", "split.o")
        self.refused("inspect split.o", "split by kpack")
        self.refused("inspect missing.so", "missing.so: No such file")

    @unittest.skipUnless(ROCRAND, "needs Debian's librocrand1")
    def test_rocrand_agrees_with_llvm_s_tools(self):
        os.symlink(ROCRAND, "library")
        llvm("llvm-objdump", "--offloading", "library")
        expected = [(path.name.split("--")[1].split(":")[0], kernel["name"], kernel["vgpr_count"], kernel["sgpr_count"],
                     kernel["group_segment_fixed_size"], kernel["private_segment_fixed_size"], kernel["max_flat_workgroup_size"])
                    for path in self.folder.glob("*gfx*") for kernel in metadata_of(path)]
        self.assertGreaterEqual(len(expected), 560)
        self.assertEqual(sorted((each["target"], each["symbol"], each["vgprs"] + each["agprs"], each["sgprs"], each["lds"], each["scratch"], each["block"])
                                for each in self.kernels(ROCRAND)), sorted(expected))
        self.assertIn("The nearest misses", self.call("inspect", ROCRAND).stdout)
