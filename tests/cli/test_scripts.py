"""The installing script, with stand-ins for apt that answer as other systems would."""
import os
import shutil

from common import SOURCE, Case

SCRIPT = SOURCE / "scripts" / "install_packages.sh"
# Of the packages that the script may ask for, those in Ubuntu 22.04.
JAMMY = ("g++ cmake ninja-build zstd libfmt-dev nlohmann-json3-dev rapidjson-dev libcli11-dev libtbb-dev libbenchmark-dev "
         "libmsgpack-dev libzstd-dev zlib1g-dev liblz4-dev libyaml-dev libsqlite3-dev").split()


class InstallPackages(Case):
    def system(self, offered, may_sudo=True):
        programs = {"dpkg-query": "exit 1",
                    "apt-cache": f'case " {" ".join(offered)} " in *" $2 "*) echo "Filename: $2.deb";; *) exit 100;; esac',
                    "apt-get": f'echo "$@" >> {self.folder}/apt.log',
                    "sudo": 'exec "$@"' if may_sudo else "exit 1"}
        for name, line in programs.items():
            self.write(f"bin/{name}", f"#!/bin/sh\n{line}\n").chmod(0o755)
        return {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "ROCM_PATH": str(self.folder / "rocm")}

    def installed(self, offered):
        self.call("build", program=SCRIPT, env=self.system(offered))
        return (self.folder / "apt.log").read_text().splitlines()[-1].split()[3:]

    def test_ubuntu_22_04(self):
        self.assertEqual(self.installed(JAMMY), JAMMY)

    def test_a_later_release_gets_the_new_name_and_the_hip_back_end(self):
        packages = self.installed([*JAMMY, "libmsgpack-cxx-dev", "libamdhip64-dev", "clang-17", "clang-18", "lld-18"])
        self.assertEqual(set(packages) ^ set(JAMMY), {"libmsgpack-dev", "libmsgpack-cxx-dev", "libamdhip64-dev", "clang-18", "lld-18"})

    def test_without_root_it_points_to_the_tarball(self):
        self.folder.chmod(0o755)
        as_nobody = {"user": 65534} if os.geteuid() == 0 else {}
        self.refused("build", "scripts/portable_tarball.sh", program=shutil.copy(SCRIPT, self.folder),
                     env=self.system(JAMMY, may_sudo=False), **as_nobody)
        self.assertFalse(os.path.exists("apt.log"))
