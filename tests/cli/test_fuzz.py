import os
import shutil

from binaries import TWO_KERNELS, build_containers
from common import BUILD, Case


class Fuzz(Case):
    def test_binary_parsers(self):
        os.mkdir("corpus")
        self.compile(TWO_KERNELS, "corpus/bare.hsaco", "gfx942")
        for name in build_containers(self):
            shutil.copy(name, "corpus")
        runs = os.environ.get("FUZZ_RUNS", "40000")
        done = self.call(f"corpus -seed=1 -runs={runs} -timeout=10 -max_len=60000", program=BUILD / "bin" / "fuzz_binaries")
        self.assertIn(f"Done {runs} runs", done.stderr)
