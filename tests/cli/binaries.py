"""Builds the containers that `inspect` reads, with clang wherever it can."""
import struct
import subprocess
import zlib

from common import CLANG, kernel_source

TWO_KERNELS = kernel_source("heavy", 256, vgprs=99, lds=4096) + "namespace ns {" + kernel_source("light", 64, vgprs=8) + "}"
HIP_STUBS = "struct dim3 { unsigned x, y, z; }; extern \"C\" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);\n"
FOR_TWO_TARGETS = "-x hip -nogpulib -nogpuinc -O1 --offload-arch=gfx90a --offload-arch=gfx1100"


def compressed(bundle, version, method):
    stream = subprocess.check_output(["zstd", "-c"], input=bundle) if method == 1 else zlib.compress(bundle)
    sizes = {1: struct.pack("<I", len(bundle)), 2: struct.pack("<II", 24 + len(stream), len(bundle)),
             3: struct.pack("<QQ", 32 + len(stream), len(bundle))}[version]
    return b"CCOB" + struct.pack("<HH", version, method) + sizes + bytes(8) + stream


def build_containers(case):
    """Returns the name of each file, and how many copies of the two kernels' two targets it holds."""
    case.write("two.hip", HIP_STUBS + TWO_KERNELS)
    case.write("again.hip", HIP_STUBS + "namespace again {" + TWO_KERNELS + "}")

    def clang(arguments, **env):
        case.call(arguments, program=CLANG, env=env)
    clang(f"{FOR_TWO_TARGETS} --offload-device-only two.hip -o plain.bundle")
    clang(f"{FOR_TWO_TARGETS} --offload-device-only --offload-compress two.hip -o clang3.bundle")
    clang(f"{FOR_TWO_TARGETS} --offload-device-only --offload-compress two.hip -o clang2.bundle", COMPRESSED_BUNDLE_FORMAT_VERSION="2")
    clang(f"{FOR_TWO_TARGETS} -fPIC -c two.hip -o a-name-too-long-for-an-archive-header.o")
    clang(f"{FOR_TWO_TARGETS} -fPIC --offload-compress -c again.hip -o again.o")
    objects = "a-name-too-long-for-an-archive-header.o again.o"
    clang(f"-shared -s {objects} -o libtwo.so")
    clang(f"-nostdlib -static -Wl,--unresolved-symbols=ignore-all,-e0 {objects} -o program")
    case.call(f"rcs libtwo.a {objects}", program="ar")
    files = {"plain.bundle": 1, "clang3.bundle": 1, "clang2.bundle": 1, "again.o": 1, "libtwo.so": 2, "program": 2, "libtwo.a": 2}
    for version in (1, 2, 3):
        for method in (0, 1):
            one = compressed((case.folder / "plain.bundle").read_bytes(), version, method)
            files[case.write(f"v{version}-{method}.bundle", one + bytes(100) + one).name] = 2
    return files
