"""`profile` reads the same launches from every format, however the files were saved."""
import contextlib
import csv
import gzip
import json
import os
import pty
import sqlite3
import subprocess

import profiles
from common import RESIDENCY, Case
from profiles import SECRET, Launch

GEMM = Launch(grid=1001, vgprs=120, agprs=8, static_lds=4096, ns=70_001)
COPY = Launch("copy(char*)", grid=64, block=128, vgprs=8, ns=3_003)
LAUNCHES = [COPY, GEMM, COPY, GEMM, COPY]
# 128 of 512 registers are 4 waves on each of 4 SIMDs. The copy fills all 32 slots.
EXPECTED = [("gemm(float*, int)", 2, 140_002, 256, 1001, 120, 4096, 4), ("copy(char*)", 3, 9_009, 128, 64, 8, 0, 16)]


def rows_of(answer):
    keys = ("name", "launches", "time_ns", "block", "grid", "vgprs", "lds", "blocks_per_cu")
    return [tuple(kernel[key] for key in keys) for kernel in answer["kernels"]]


class Formats(Case):
    def write_every_format(self, launches):
        self.write("v3/agent_info.csv", profiles.agent_info("mi300x"))
        self.write("compute/sysinfo.csv", profiles.sysinfo("mi300x"))
        return [self.write("v3/trace", profiles.kernel_trace(launches)),
                self.write("v3/counters", profiles.counter_collection(launches)),
                self.write("json.csv", profiles.rocprofv3_json(launches, "mi300x")),
                profiles.write_rocpd(self.folder / "database.json", launches, "mi300x"),
                self.write("compute/v1", profiles.rocprof_v1(launches)),
                self.write("compute/v2", profiles.rocprof_v2(launches))]

    def test_every_format_is_told_from_its_content_plain_or_gzipped(self):
        for path in self.write_every_format(LAUNCHES):
            for each in (path, self.write(f"{path}-packed", gzip.compress(path.read_bytes()))):
                with self.subTest(each.name):
                    answer = self.json("profile", each)
                    self.assertEqual(rows_of(answer), EXPECTED)
                    self.assertEqual(([gpu["device"] for gpu in answer["gpus"]], answer["warnings"]), (["mi300x"], []))

    def test_a_pipe(self):
        for path in self.write_every_format(LAUNCHES):
            with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
                self.assertEqual(rows_of(self.json("profile /dev/stdin --target mi300x", stdin=cat.stdout)), EXPECTED)

    def test_the_copy_of_a_gzipped_database_is_removed(self):
        path = profiles.write_rocpd(self.folder / "db", LAUNCHES, "mi300x")
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA journal_mode = WAL")
        self.write("packed", gzip.compress(path.read_bytes()))
        os.mkdir("scratch")
        self.call("profile packed", env={"TMPDIR": "scratch"})
        self.assertEqual(os.listdir("scratch"), [])

    def test_pytorch_on_rocm_takes_the_grid_from_the_call(self):
        for call in ("hipLaunchKernel", "hipExtModuleLaunchKernel"):
            self.write("trace.json", profiles.rocm_trace([Launch(grid=1368, dynamic_lds=16384)], call))
            self.assertEqual(rows_of(self.json("profile trace.json")), [("gemm(float*, int)", 1, 10_001, 256, 1368, None, 16384, 4)])

    def test_pytorch_on_rocm_without_the_call_or_in_a_graph(self):
        trace = profiles.rocm_trace([GEMM])
        trace["traceEvents"].pop()
        self.assertEqual(rows_of(self.json("profile", self.write("lost.json", trace)))[0][3:5], (256, None))
        self.write("graph.json", profiles.rocm_trace([GEMM], "hipGraphLaunch"))
        self.assertEqual(rows_of(self.json("profile graph.json")), [(GEMM.name, 1, GEMM.ns, None, None, None, None, None)])
        self.assertIn("no block size", self.call("profile graph.json").stdout)
        self.assertEqual(next(csv.DictReader(self.call("profile graph.json --csv").stdout.splitlines()))["blocks_per_cu"], "")

    def test_a_partial_block_counts_on_each_side(self):
        rows = profiles.kernel_trace_rows([COPY])
        rows[0].update(Workgroup_Size_X=16, Workgroup_Size_Y=16, Grid_Size_X=17, Grid_Size_Y=17)
        self.assertEqual(rows_of(self.json("profile --target mi300x", self.write("t.csv", profiles.table(rows))))[0][4], 4)

    def test_rows_and_events_that_straddle_the_reader_s_window(self):
        names = ["k" + '\\"{,]'[number % 5] * (number % 67) for number in range(335)] + ["long" * 100_000]
        launches = [Launch(name) for name in names] * 7
        trace = profiles.cuda_trace(launches)
        for contents in (json.dumps(trace), json.dumps(trace, indent=2, sort_keys=True),
                         profiles.kernel_trace(launches).replace("\n", "\r\n")):
            answer = self.json("profile --target h100", self.write("large", contents.replace("SGPR_Count", "unused")))
            self.assertEqual({kernel["name"]: kernel["launches"] for kernel in answer["kernels"]},
                             {name: 7 * names.count(name) for name in names})

    def test_a_table_that_a_spreadsheet_saved(self):
        rows = profiles.kernel_trace_rows(LAUNCHES)
        clean = profiles.table(rows)
        grouped = [{**row, "Grid_Size_X": f"{row['Grid_Size_X']:,}"} for row in rows]
        for contents in (b"\xef\xbb\xbf" + profiles.table(rows, delimiter=";", lineterminator="\r\n").encode(),
                         profiles.table(rows, delimiter="\t").encode("utf-16"), "My run\n\n" + clean + ",,,\n\n", clean.rstrip(),
                         clean.replace("Kernel_Name", "kernel name"), profiles.table(grouped)):
            answer = self.json("profile --target mi300x", self.write("saved.csv", contents))
            self.assertEqual((rows_of(answer), answer["warnings"]), (EXPECTED, []))
        by_counter = sorted(profiles.counter_rows([Launch(counters={"OccupancyPercent": 50})] * 3), key=lambda row: row["Counter_Name"])
        kernel, = self.json("profile --target mi300x", self.write("sorted.csv", profiles.table(by_counter)))["kernels"]
        self.assertEqual((kernel["launches"], kernel["achieved_waves_per_cu"]), (3, 16))

    def test_timestamps_that_a_spreadsheet_rounded(self):
        def saved(digits):
            rows = [{**row, **{key: f"{row[key]:.{digits - 1}E}" for key in ("Start_Timestamp", "End_Timestamp")}}
                    for row in profiles.kernel_trace_rows(LAUNCHES)]
            return self.json("profile --target mi300x", self.write("saved.csv", profiles.table(rows)))
        self.assertAlmostEqual(saved(15)["kernels"][0]["time_ns"], 140_002, delta=200)
        coarse = saved(6)
        self.assertEqual([(kernel["time_ns"], kernel["share"]) for kernel in coarse["kernels"]], [(None, 0.6), (None, 0.4)])
        self.assertIn("lost its times", coarse["warnings"][0])

    def test_a_file_that_is_cut_off_gives_what_it_has(self):
        launches = [Launch(ns=1000 + number) for number in range(2000)]
        for path in [*self.write_every_format(launches), self.write("cuda.json", profiles.cuda_trace(launches))]:
            whole = path.read_bytes()
            cut = whole[:len(whole) * 9 // 10]
            cut = cut[:cut.rindex(b"\n") + 30] if whole.endswith(b"\n") and b"SQLite" not in whole else cut
            packed = gzip.compress(whole, 1)
            for contents in (cut, packed[:len(packed) * 9 // 10]):
                with self.subTest(path.name, packed=contents is not cut):
                    answer = self.json("profile", self.write(path, contents))
                    count = answer["launches"]
                    self.assertTrue(1000 < count < 2000, count)
                    self.assertEqual(answer["time_ns"], sum(launch.ns for launch in launches[:count]))
                    self.assertEqual(answer["warnings"], [f"A file is cut off, after {count} launches."])
        self.assertIn("cuda.json is cut off", self.call("profile cuda.json --csv").stderr)

    def test_bad_input_is_named(self):
        trace = profiles.kernel_trace(LAUNCHES)
        events = json.dumps(profiles.cuda_trace(LAUNCHES), indent=1)
        for contents, message in [
                ("", "is empty"), ("a,b\n1,2\n", "is no profile"), ({"other": 1}, "is no profile"), (b"PK\3\4\0", "save it as CSV"),
                ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"), ({"traceEvents": []}, "has no kernel launches"),
                (trace.replace(",120,", ",many,"), "row 3, column H (VGPR_Count): 'many' is not a whole number"),
                (trace.replace(",64,2,1,", ",0,2,1,"), "row 2: no GPU can launch"),
                (profiles.counter_collection(LAUNCHES).replace("Counter_Name", "Other"), "no 'Counter_Name' column"),
                (events.replace("copy(char*)", 'co"py'), "a line ends inside a string"),
                (events.replace('thread": 120', 'thread": -1'), "args.registers per thread: expected a whole number"),
                (gzip.compress(trace.encode())[:-8] + bytes(8), "damaged gzip"), (b"SQLite format 3\0" + bytes(5000), "rocpd database"),
                (gzip.compress(b'{"traceEvents": [{"name": "' + b"a" * (33 << 20), 1), "limit of 32 MiB")]:
            self.write("bad", contents)
            self.refused("profile bad --target mi300x", message)
        self.refused("profile absent", "cannot read absent")
        self.refused("profile /dev/zero", "is a device")
        with open("huge", "wb") as file:
            file.truncate(33 << 30)
        self.refused("profile huge", "limit of 32 GiB")

    def test_the_limit_on_shapes(self):
        self.write("many.csv", "Kernel_Name,Workgroup_Size,Grid_Size\n" + "".join(f"k,1,{grid}\n" for grid in range(1, 500_002)))
        self.refused("profile many.csv --target mi300x", "limit of 500000 distinct")

    def test_nothing_private_reaches_any_output(self):
        paths = [*self.write_every_format(LAUNCHES), self.write("rocm.json", profiles.rocm_trace(LAUNCHES, name=f"AMD {SECRET}")),
                 self.write(f"{SECRET}/{SECRET}.json", json.dumps(profiles.cuda_trace(LAUNCHES))[:-100])]
        for form in ("--all", "--json", "--csv", "-o -"):
            output = self.call("profile", *paths, form).stdout
            self.assertIn("gemm", output)
            self.assertNotIn(SECRET, output)
            self.assertNotIn(self.folder.name, output)

    def test_progress_is_drawn_only_on_a_terminal(self):
        self.write("large.csv", profiles.kernel_trace([Launch("k" * 1000)] * 1200))
        self.assertEqual(self.call("profile large.csv --target mi300x").stderr, "")
        ours, theirs = pty.openpty()
        with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as screen:
            subprocess.run([RESIDENCY, "profile", "large.csv", "--target", "mi300x"], stdout=subprocess.DEVNULL, stderr=screen, check=True)
            screen.write(b"end")
            screen.flush()
            self.assertIn(b"0 of 1 MiB", terminal.read(4096))


class Folders(Case):
    def test_one_run_in_several_formats_counts_once(self):
        counted = Launch(dynamic_lds=32768, counters={"MeanOccupancyPerCU": 7.5})
        self.write("node/12_agent_info.csv", profiles.agent_info("mi300x"))
        self.write("node/12_kernel_trace.csv", profiles.kernel_trace([counted] * 2))
        self.write("node/12_counter_collection.csv", profiles.counter_collection([counted]))
        profiles.write_rocpd(self.folder / "node/12_results.db", [Launch(dynamic_lds=32768)] * 2, "mi300x")
        self.write("node/12_kernel_stats.csv", "Name,Calls\ngemm,2\n")
        self.write("node/log.json", '{"step": 1}\n{"step": 2}\n')
        kernel, = self.json("profile . node/12_kernel_trace.csv")["kernels"]
        self.assertEqual((kernel["launches"], kernel["lds"], kernel["achieved_waves_per_cu"]), (2, 32768, 7.5))

    def test_files_that_only_share_a_name_are_not_lost(self):
        self.write("out_agent_info.csv", profiles.agent_info("mi300x"))
        self.write("out_kernel_trace.csv", profiles.kernel_trace([COPY] * 3))
        self.write("out_results.json", profiles.rocprofv3_json([GEMM] * 2, "mi300x"))
        self.assertEqual(rows_of(self.json("profile .")), EXPECTED)
        self.write("out_results.json", profiles.rocprofv3_json([GEMM, COPY], "mi300x"))
        self.assertIn("launches that only it has are left out", self.json("profile .")["warnings"][0])

    def test_passes_count_once_and_ranks_add_up(self):
        for folder, process, counters in [("pmc_1", 10, {}), ("pmc_1", 11, {}), ("pmc_2", 20, {"OccupancyPercent": 50}),
                                          ("pmc_2", 21, {"OccupancyPercent": 100})]:
            self.write(f"{folder}/node/{process}_agent_info.csv", profiles.agent_info("mi210"))
            self.write(f"{folder}/node/{process}_counter_collection.csv", profiles.counter_collection([Launch(counters=counters)]))
        kernel, = self.json("profile .")["kernels"]
        self.assertEqual((kernel["launches"], kernel["achieved_waves_per_cu"]), (2, 24))

    def test_rocprofiler_compute(self):
        cycles = {"GRBM_GUI_ACTIVE": 8 * 1000}  # Each of eight dies counts them.
        self.write("sysinfo.csv", profiles.sysinfo("mi300x"))
        self.write("SQ_INST_LEVEL_LDS.csv", profiles.rocprof_v2([Launch(counters={**cycles, "SQ_INST_LEVEL_LDS": 0,
                                                                                  "SQ_ACCUM_PREV_HIRES": 5})]))
        self.write("SQ_LEVEL_WAVES.csv",
                   profiles.rocprof_v2([Launch(counters={**cycles, "SQ_LEVEL_WAVES": 0, "SQ_ACCUM_PREV_HIRES": 304 * 1000 * 20})]))
        self.write("timestamps.csv", profiles.rocprof_v2([Launch()]))
        kernel, = self.json("profile .")["kernels"]
        self.assertEqual((kernel["launches"], round(kernel["achieved_waves_per_cu"], 6), kernel["assumed"]), (1, 20, []))
        self.write("sysinfo.csv", profiles.sysinfo("mi300x", rocm="7.0.1"))
        self.assertEqual(self.json("profile .")["kernels"][0]["assumed"], ["lds"])

    def test_waves_and_cycles_from_different_passes(self):
        self.write("sysinfo.csv", profiles.sysinfo("mi210"))
        self.write("results_pmc_perf_0.csv", profiles.counter_collection([Launch(counters={"SQ_LEVEL_WAVES_ACCUM": 104 * 5000})]))
        self.assertIn("GRBM_GUI_ACTIVE", " ".join(self.json("profile .")["missing"]))
        self.write("results_pmc_perf_1.csv", profiles.counter_collection([Launch(counters={"GRBM_GUI_ACTIVE": 500})]))
        kernel, = self.json("profile .")["kernels"]
        self.assertAlmostEqual(kernel["achieved_waves_per_cu"], 10)
        self.assertIn("different passes", kernel["notes"][0])

    def test_passes_in_one_table_count_once(self):
        def one_pass(guid, counters):
            rows = profiles.counter_rows([Launch(counters=counters, static_lds=512)] * 2)
            return [{"GUID": guid, "LDS_Per_Workgroup": row.pop("LDS_Block_Size"), **row} for row in rows]
        self.write("sysinfo.csv", profiles.sysinfo("mi210", rocm="7.1.0"))
        self.write("pmc_perf.csv", profiles.table(one_pass("a", {"GRBM_GUI_ACTIVE": 500})
                                                  + one_pass("b", {"GRBM_GUI_ACTIVE": 500, "SQ_LEVEL_WAVES_ACCUM": 104 * 5000})))
        kernel, = self.json("profile .")["kernels"]
        self.assertEqual((kernel["launches"], round(kernel["achieved_waves_per_cu"], 6), kernel["assumed"]), (2, 10, []))

    def test_ranks_are_added_up_and_listed(self):
        for rank in range(10):
            self.write(f"rank{rank}.json", profiles.cuda_trace([COPY] * (rank + 1), rank))
        answer = self.json("profile .")
        self.assertEqual([kernel["launches"] for kernel in answer["kernels"]], [55])
        self.assertEqual([(gpu["rank"], gpu["launches"]) for gpu in answer["gpus"]], [(rank, rank + 1) for rank in range(10)])

    def test_each_launch_is_judged_on_its_own_gpu(self):
        gpus = ("mi210", "mi300x", "mi300x", "partition")
        launches = [Launch(gpu=node) for node in (1, 2, 3, 4)]
        self.write("agent_info.csv", profiles.agent_info(*gpus))
        among_gpus = [{**row, "Agent_Id": f"GPU {place}"} for place, row in enumerate(profiles.kernel_trace_rows(launches))]
        for path in (self.write("a.csv", profiles.kernel_trace(launches)), self.write("b.csv", profiles.table(among_gpus)),
                     self.write("c.json", profiles.rocprofv3_json(launches, *gpus)),
                     profiles.write_rocpd(self.folder / "d", launches, *gpus)):
            self.assertCountEqual([(kernel["launches"], kernel["device_blocks"]) for kernel in self.json("profile", path)["kernels"]],
                                  [(1, 104 * 8), (2, 304 * 8), (1, 38 * 8)])
        picked = self.json("profile a.csv --target gfx90a")
        self.assertEqual((picked["launches"], picked["kernels"][0]["device"]), (1, "mi210"))
        self.assertIn("leaves out", picked["warnings"][0])

    def test_the_device_is_never_guessed(self):
        self.write("1_agent_info.csv", profiles.agent_info("mi210"))
        self.write("renamed.csv", profiles.kernel_trace(LAUNCHES))
        self.assertEqual(self.json("profile renamed.csv")["gpus"][0]["device"], "mi210")
        self.refused("profile renamed.csv --target mi300x", "has launches on gfx90a")
        self.assertIn("104 CUs", self.json("profile renamed.csv --target mi250x")["warnings"][0])
        self.write("1_kernel_trace.csv", profiles.kernel_trace(LAUNCHES))
        self.refused("profile renamed.csv", "Name the GPU with --target")
        kernel = self.json("profile renamed.csv --target gfx942")["kernels"][0]
        self.assertEqual((kernel["blocks_per_cu"], kernel["fill"], kernel["settled"]), (4, None, False))

    def test_pytorch_s_device_with_no_name_or_among_others(self):
        trace = profiles.rocm_trace([COPY], name="")
        gpu, = self.json("profile", self.write("trace.json", trace))["gpus"]
        self.assertEqual((gpu["target"], gpu["cus"]), ("gfx942", 304))
        trace["deviceProperties"].append({"id": 2, "name": "AMD Radeon RX 7900 XTX", "computeMajor": 11, "numSms": 48})
        self.write("trace.json", trace)
        self.refused("profile trace.json", "gfx942 or rx7900xtx")
        self.assertEqual(self.json("profile trace.json --target gfx1100")["gpus"][0]["cus"], 48)
