import random
import re

from common import CLANG, NEW_GPU, Case, kernel_source, metadata_of, needs_clang_22


class Predict(Case):
    def test_answer(self):
        answer = self.json("predict --target MI210 --block 256 --vgprs 99 --lds 16K")
        self.assertEqual({key: answer[key] for key in ["target", "unit", "launchable", "blocks_per_cu", "blocks_per_cu_min",
                                                       "waves_per_cu", "waves_per_simd", "limiters"]},
                         {"target": "gfx90a", "unit": "CU", "launchable": True, "blocks_per_cu": 4, "blocks_per_cu_min": 4,
                          "waves_per_cu": 16, "waves_per_simd": 4, "limiters": ["vgprs", "lds"]})
        self.assertEqual(answer["allocated"]["vgprs"], 104)
        self.assertEqual(answer["next_step"]["shed"], {"vgprs": 3, "lds": 3584})
        self.assertEqual(answer["device"]["waves"], 16 * 104)
        self.assertIn("cut 3 VGPRs to reach 5 waves", self.call("predict --target gfx90a --block 256 --vgprs 99").stdout)

    def test_queue_limit(self):
        self.assertIn("4096 waves.\nA queue runs at most 512 waves per engine. 4 streams reach 4800",
                      self.call("predict --target mi100 --block 256").stdout)

    def test_cannot_launch_is_an_answer_and_impossible_is_an_error(self):
        answer = self.json("predict --target gfx90a --block 1024 --vgprs 256")
        self.assertEqual((answer["launchable"], answer["blocks_per_cu"]), (False, 0))
        self.assertIn("holds only 8", answer["reason"])
        self.refused("predict --target gfx1100 --block 64 --agprs 4", "gfx1100 has no AGPRs")
        self.refused("predict --target gfx1300 --block 64", "unknown target")
        self.refused("predict --target gfx1100 --block 64 --calculator triton", "does not cover gfx1100")
        self.refused("predict --target gfx90a --block 64 --waves-per-simd 9", "the most is 32 blocks")

    def test_block_sizes_and_limits(self):
        answer = self.json("predict --target gfx908 --limits")
        self.assertEqual(answer["recommended_blocks"], [64, 256, 512])
        self.assertEqual([rung["vgprs"] for rung in answer["limits"]], [24, 28, 32, 36, 40, 48, 64, 84, 128, 256])
        self.assertEqual([each["block"] for each in self.json("predict --target gfx908 --block 100:200")["block_sizes"]], [128, 192, 200])

    def test_architecture_file(self):
        self.assertEqual(self.json("predict --block 32 --lds 10241 --architecture", self.write("gpu.json", NEW_GPU))["blocks_per_cu"], 8)

    def test_it_loads_no_gpu_library(self):
        self.assertNotRegex(self.call("predict --target mi210", env={"LD_DEBUG": "libs"}).stderr, "amdhip|libcuda|tbb")

    def test_covers_every_target_of_the_compiler(self):
        done = self.call("--target=amdgcn-amd-amdhsa -nogpulib -print-supported-cpus", program=CLANG)
        targets = set(re.findall(r"gfx(?:[6-9]|1[012])[\w-]+", done.stdout + done.stderr))
        self.assertGreater(len(targets), 30)
        self.assertEqual(targets - set(self.json("predict --list")["targets"]), set())


@needs_clang_22
class AgainstClang(Case):
    def test_llvm_22_and_the_model_over_generated_kernels(self):
        chance = random.Random(22)
        model_checked = 0
        for target, flags, options in [(name, "", "") for name in "gfx600 gfx701 gfx803 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 "
                                       "gfx1030 gfx1100 gfx1102 gfx1201 gfx1250".split()] + [
                ("gfx1030", "-mwavefrontsize64", "--wave-size 64"), ("gfx1100", "-mcumode", "--cu-mode")]:
            has_agprs = target in ("gfx908", "gfx90a", "gfx942", "gfx950")
            shapes = [dict(block=chance.choice([64, 128, 256, 256, 384, 1024]), vgprs=chance.randint(8, chance.choice([40, 256])),
                           sgprs=chance.randint(10, chance.choice([40, 98])),
                           lds=chance.choice([0, 0, 5120 * chance.randint(1, 6), chance.randint(1, 32000)])) for _ in range(25)]
            for shape in shapes:
                shape["agprs"] = chance.choice([0, chance.randint(1, 100)]) if has_agprs else 0
            remarks = self.compile("".join(kernel_source(f"k{index}", **shape) for index, shape in enumerate(shapes)),
                                   "k.hsaco", target, flags, "-Rpass-analysis=kernel-resource-usage")
            printed = re.findall(r"Occupancy \[waves/SIMD\]: (\d+)", remarks)
            self.assertEqual(len(printed), len(shapes))
            for shape, metadata, occupancy in zip(shapes, metadata_of("k.hsaco"), printed):
                arguments = (f"predict --target {target} {options} --block {shape['block']} --vgprs {shape['vgprs']} "
                             f"--agprs {shape['agprs']} --sgprs {metadata['sgpr_count']} --lds {shape['lds']}")
                llvm = self.json(arguments, "--calculator llvm-22")
                self.assertEqual(llvm["compiler_waves_per_simd"], int(occupancy), arguments)
                # They agree where there is no trap reserve to matter, no LDS to round, and a wave for each SIMD.
                one_wave_per_simd = shape["block"] == llvm["wave_size"] * (2 if "cu-mode" in options else 4)
                if one_wave_per_simd and metadata["sgpr_count"] <= 32 + 80 * (len(target) > 6) and shape["lds"] % 5120 == 0 and target != "gfx600":
                    self.assertEqual(self.json(arguments)["waves_per_simd"], int(occupancy), arguments)
                    model_checked += 1
        self.assertGreater(model_checked, 20)

    def test_launch_bounds_hold_the_compiler_to_the_budget(self):
        # HIP's macro makes the second argument amdgpu_waves_per_eu. The kernel wants over 200 VGPRs.
        for target, block, waves in [("gfx90a", 512, 6), ("gfx906", 64, 5), ("gfx1100", 256, 12), ("gfx1030", 64, 9)]:
            answer = self.json(f"predict --target {target} --block {block} --waves-per-simd {waves}")
            self.assertEqual(answer["launch_bounds"], f"__launch_bounds__({block}, {waves})")
            self.assertNotEqual(answer["blocks_per_cu"], waves)
            self.compile(f"""__attribute__((global, amdgpu_flat_work_group_size(1, {block}), amdgpu_waves_per_eu({waves})))
                void hungry(volatile float *data) {{
                  float live[220];
                  _Pragma("unroll") for (int i = 0; i < 220; ++i) live[i] = data[i];
                  _Pragma("unroll") for (int i = 0; i < 220; ++i) data[i] = live[i];
                }}""", "k.hsaco", target)
            self.assertEqual(metadata_of("k.hsaco")[0]["vgpr_count"], answer["budget"]["vgprs"], target)
