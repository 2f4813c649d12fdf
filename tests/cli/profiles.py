"""Writes launches in each profiler's format."""
import contextlib
import csv
import dataclasses
import io
import json
import math
import sqlite3

SECRET = "hf_s3cr3t"  # It stands in each place where a real profile has a host, a path or a token.
GPUS = {"mi100": ("gfx908", "AMD Instinct MI100", 120, 8, 1), "mi210": ("gfx90a", "AMD Instinct MI210", 104, 8, 1),
        "mi300x": ("gfx942", "AMD Instinct MI300X", 304, 32, 8), "mi350x": ("gfx950", "AMD Instinct MI350X", 256, 32, 8),
        "partition": ("gfx942", "AMD Instinct MI300X", 38, 4, 1), "8060s": ("gfx1151", "AMD Radeon Graphics", 40, 2, 1)}
START_NS = 12_073_374_958_791_827  # Over 2^53, as after 104 days without a reboot.


@dataclasses.dataclass
class Launch:
    name: str = "gemm(float*, int)"
    grid: int = 4096  # In blocks.
    block: int = 256
    vgprs: int = 32
    agprs: int = 0
    sgprs: int = 32
    static_lds: int = 0
    dynamic_lds: int = 0
    ns: int = 10_001
    gpu: int = 1
    counters: dict = dataclasses.field(default_factory=dict)

    @property
    def lds(self):
        return self.static_lds + self.dynamic_lds


def timed(launches):
    for number, launch in enumerate(launches, 1):
        start = START_NS + number * 1_000_000
        yield number, launch, start, start + launch.ns


def rounded(lds):
    return math.ceil(lds / 512) * 512


def table(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **{"lineterminator": "\n", **dialect})
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def agent_info(*gpus):
    agents = [("CPU", (SECRET, SECRET, 64, 0, 1)), *(("GPU", GPUS[gpu]) for gpu in gpus)]
    return table([{"Node_Id": node, "Logical_Node_Id": node, "Agent_Type": kind, "Num_Xcc": dies, "Cu_Count": cus,
                   "Num_Shader_Banks": engines, "Name": target, "Product_Name": product}
                  for node, (kind, (target, product, cus, engines, dies)) in enumerate(agents)])


def sysinfo(gpu, rocm="6.2.0-66"):
    target, _, cus, engines, dies = GPUS[gpu]
    return table([{"command": f"./run --token {SECRET}", "hostname": SECRET, "rocm_version": rocm, "gpu_model": f"{gpu.upper()}_A1",
                   "gpu_arch": target, "cu_per_gpu": cus, "se_per_gpu": engines, "num_xcd": dies}])


def v3_columns(number, launch, start, end):
    return {"Agent_Id": f"Agent {launch.gpu}", "Dispatch_Id": number, "Kernel_Name": launch.name, "Start_Timestamp": start,
            "End_Timestamp": end, "LDS_Block_Size": rounded(launch.static_lds), "Scratch_Size": 0, "VGPR_Count": launch.vgprs,
            "Accum_VGPR_Count": launch.agprs, "SGPR_Count": launch.sgprs}


def kernel_trace_rows(launches):
    return [{**v3_columns(number, launch, start, end), "Workgroup_Size_X": launch.block // 2, "Workgroup_Size_Y": 2,
             "Workgroup_Size_Z": 1, "Grid_Size_X": launch.grid * launch.block // 2, "Grid_Size_Y": 2, "Grid_Size_Z": 1}
            for number, launch, start, end in timed(launches)]


def kernel_trace(launches):
    return table(kernel_trace_rows(launches), quoting=csv.QUOTE_NONNUMERIC)


def counter_rows(launches):
    return [{**v3_columns(number, launch, start, end), "Process_Id": 77, "Grid_Size": launch.grid * launch.block,
             "Workgroup_Size": launch.block, "Counter_Name": name, "Counter_Value": f"{value:.6f}"}
            for number, launch, start, end in timed(launches) for name, value in {"SQ_WAVES": 9, **launch.counters}.items()]


def counter_collection(launches):
    return table(counter_rows(launches), quoting=csv.QUOTE_ALL)


def rocprof_v1(launches, has_one_vgpr_count=False):
    def registers(launch):
        return {"vgpr": launch.vgprs} if has_one_vgpr_count else {"arch_vgpr": launch.vgprs, "accum_vgpr": launch.agprs}
    return table([{"Index": number, "KernelName": f"{launch.name} [clone .kd]", "gpu-id": launch.gpu, "grd": launch.grid * launch.block,
                   "wgr": launch.block, "lds": rounded(launch.lds), "scr": 0, **registers(launch), "sgpr": launch.sgprs,
                   "obj": "0x7f76c6a04180", **launch.counters, "BeginNs": start, "EndNs": end}
                  for number, launch, start, end in timed(launches)])


def rocprof_v2(launches):
    return table([{"Dispatch_ID": number, "GPU_ID": launch.gpu, "Grid_Size": launch.grid * launch.block, "Workgroup_Size": launch.block,
                   "LDS_Per_Workgroup": rounded(launch.lds), "Arch_VGPR": launch.vgprs, "Accum_VGPR": launch.agprs,
                   "SGPR": launch.sgprs, "Kernel_Name": f"{launch.name} (.kd)", "Start_Timestamp": start, "End_Timestamp": end,
                   **launch.counters} for number, launch, start, end in timed(launches)])


def counter_names(launches):
    return sorted({name for launch in launches for name in launch.counters})


def instances(name, value):
    """A basic counter has a reading for each of its instances."""
    return [value] if "Occupancy" in name else [value / 2] * 2


def rocprofv3_json(launches, *gpus):
    def dispatch(number, launch, start, end):
        return {"start_timestamp": start, "end_timestamp": end, "dispatch_info": {
            "agent_id": {"handle": 900 + launch.gpu}, "kernel_id": number, "dispatch_id": number, "group_segment_size": launch.lds,
            "workgroup_size": {"x": launch.block, "y": 1, "z": 1}, "grid_size": {"x": launch.block, "y": launch.grid, "z": 1}}}
    names = counter_names(launches)
    return json.dumps({"rocprofiler-sdk-tool": [{
        "metadata": {"node": {"hostname": SECRET}, "command": [f"/home/{SECRET}/run"]},
        "agents": [{"id": {"handle": 900 + node}, "type": 2, "logical_node_id": node, "name": target, "product_name": product,
                    "cu_count": cus, "num_shader_banks": engines, "num_xcc": dies}
                   for node, (target, product, cus, engines, dies) in enumerate(map(GPUS.get, gpus), 1)],
        "counters": [{"id": {"handle": handle}, "name": name} for handle, name in enumerate(names)],
        "kernel_symbols": [{"kernel_id": number, "kernel_name": f"symbol{number}.kd", "formatted_kernel_name": launch.name,
                            "arch_vgpr_count": launch.vgprs, "accum_vgpr_count": launch.agprs, "sgpr_count": launch.sgprs}
                           for number, launch, _, _ in timed(launches)],
        "callback_records": {"counter_collection": [
            {"dispatch_data": dispatch(*each), "records": [{"counter_id": {"handle": names.index(name)}, "value": part}
                                                           for name, value in each[1].counters.items() for part in instances(name, value)]}
            for each in timed(launches) if each[1].counters]},
        "buffer_records": {"kernel_dispatch": [dispatch(*each) for each in timed(launches)]}}]})


def write_rocpd(path, launches, *gpus):
    names = counter_names(launches)
    symbols = {key: number for number, key in enumerate({(each.name, each.vgprs, each.agprs, each.sgprs) for each in launches})}
    tables = {
        "info_node(hostname)": [(SECRET,)],
        "info_agent(id, type, logical_index, name, product_name, extdata)": [
            (10 + node, "GPU", node, target, product, json.dumps({"cu_count": cus, "num_xcc": dies}))
            for node, (target, product, cus, _, dies) in enumerate(map(GPUS.get, gpus), 1)],
        "info_kernel_symbol(id, kernel_name, display_name, arch_vgpr_count, accum_vgpr_count, sgpr_count)": [
            (number, f"symbol{number}.kd", f"{name} [clone .kd]", *registers) for (name, *registers), number in symbols.items()],
        "info_pmc(id, name)": list(enumerate([*names, "unused"])),
        "pmc_event(event_id, pmc_id, value)": [(None, len(names), 1)] + [
            (-number, names.index(name), part) for number, launch, _, _ in timed(launches)
            for name, value in launch.counters.items() for part in instances(name, value)],
        "kernel_dispatch(id, event_id, agent_id, kernel_id, start, end, private_segment_size, group_segment_size, workgroup_size_x, "
        "workgroup_size_y, workgroup_size_z, grid_size_x, grid_size_y, grid_size_z)": [
            (number, -number, 10 + each.gpu, symbols[each.name, each.vgprs, each.agprs, each.sgprs], start, end, 0, each.lds,
             each.block, 1, 1, each.grid * each.block, 1, 1) for number, each, start, end in timed(launches)]}
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        for layout, rows in tables.items():
            name, columns = layout.split("(")
            database.execute(f"CREATE TABLE rocpd_{name}_0001fa7b({columns}")
            database.executemany(f"INSERT INTO rocpd_{name}_0001fa7b VALUES({','.join('?' * len(rows[0]))})", rows)
    return path


def event(category, name, ns=1000, **args):
    return {"ph": "X", "cat": category, "name": name, "ts": 1419247332972.313, "dur": ns / 1000, "args": args}


def pytorch_trace(device, events, rank=None):
    awkward = event("python_function", f'/home/{SECRET}/train.py: "}}]\\', inputs=["{[", "\\", {"cat": "kernel"}])
    return {"deviceProperties": [{"id": 0, **device}], "distributedInfo": {"rank": rank}, "environment": {"TOKEN": SECRET},
            "traceEvents": [awkward, *events], "traceName": f"/home/{SECRET}/trace.json"}


def cuda_trace(launches, rank=None):
    return pytorch_trace({"name": "NVIDIA H100 80GB HBM3", "computeMajor": 9, "computeMinor": 0, "numSms": 132}, [
        event("kernel", each.name, each.ns, device=0, grid=[each.grid, 1, 1], block=[each.block, 1, 1],
              **{"registers per thread": each.vgprs, "shared memory": each.lds}) for each in launches], rank)


def rocm_trace(launches, call="hipLaunchKernel", name="AMD Instinct MI300X"):
    def extent(launch):
        threads = launch.block if call == "hipExtModuleLaunchKernel" else 1
        return {} if call == "hipGraphLaunch" else {"grid": [launch.grid * threads, 1, 1], "block": [launch.block, 1, 1]}
    kernels = [event("kernel", each.name, each.ns, device=2, correlation=number, **extent(each)) for number, each in enumerate(launches)]
    calls = [event("cuda_runtime", call, correlation=number, **extent(each), **{"shared memory": each.dynamic_lds})
             for number, each in enumerate(launches)]
    return pytorch_trace({"name": name, "computeMajor": 9, "computeMinor": 4, "warpSize": 64, "numSms": 304}, kernels + calls)
