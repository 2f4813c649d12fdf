import os

from common import BUILD, SOURCE, Case


class Install(Case):
    def assert_works(self, prefix):
        program = prefix / "bin" / "residency"
        self.assertIn("exact on 24 of 24", self.call("measure --device sim:mi210 -o out.json", program=program).stdout)
        self.assertEqual(self.json("measure --device cpu --block 64", program=program)["origin"], "measured")
        self.assertEqual(self.json("predict --target mi210 --block 256", program=program)["blocks_per_cu"], 8)
        self.call("report out.json -o site/", program=program)
        self.assertNotIn(str(SOURCE).encode(), program.read_bytes())

    def test_install_and_the_model_library(self):
        self.call("--install", BUILD, "--prefix", self.folder / "prefix", program="cmake")
        self.assert_works(self.folder / "prefix")
        self.call("-G Ninja -B example -S", SOURCE / "examples", f"-DCMAKE_PREFIX_PATH={self.folder}/prefix", program="cmake")
        self.call("--build example", program="cmake")
        self.assertEqual(self.call(program="example/occupancy").stdout, "4 blocks per CU\n")

    def test_packages(self):
        self.call("-B . --config", BUILD / "CPackConfig.cmake", program="cpack")
        os.mkdir("tar")
        self.call("--strip-components=1 -C tar -xf", *self.folder.glob("*.tar.gz"), program="tar")
        self.assert_works(self.folder / "tar")
        deb, = self.folder.glob("*.deb")
        self.call("-x", deb, "deb", program="dpkg-deb")
        self.assert_works(self.folder / "deb" / "usr")
        self.assertIn("libtbb", self.call("-f", deb, "Depends", program="dpkg-deb").stdout)
