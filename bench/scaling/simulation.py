"""Runs the library on clusters simulated by SimGrid's SMPI, and compares with the model."""

import re
import subprocess
from pathlib import Path

from common.lammps_run import BUILD, REPO, prepare_work_directory
from common.tables import print_header, print_row
from scaling import model, network
from scaling.network import NETWORKS, Network

SHARED, DEDICATED = NETWORKS
# One simulation takes a minute on 1,024 ranks, and well over ten on 4,096.
CASES = (
    *(
        (atoms, ranks, interconnect)
        for atoms in (1e5, 1e6)
        for ranks in (64, 256)
        for interconnect in NETWORKS
    ),
    (1e7, 256, DEDICATED),
    (1e6, 1024, DEDICATED),
    (1e6, 1024, SHARED),
)
STEPS = 3
SETTINGS = {
    # Links are shared fairly, with no corrections for TCP.
    "network/model": "CM02",
    "network/crosstraffic": "0",
    "smpi/host-speed": "1Gf",
    "smpi/os": f"0:{network.OVERHEAD}:0",
    "smpi/ois": f"0:{network.OVERHEAD}:0",
    "smpi/send-is-detached-thresh": "0",  # SimGrid searches a list of all detached sends for each.
    "smpi/allreduce": "mpich",
    "smpi/alltoallv": "ompi_basic_linear",
    "smpi/privatization": "no",  # The library has no global state.
    "contexts/stack-size": "1024",
}


def _format_platform(interconnect: Network, ranks: int) -> str:
    size = ranks if interconnect.ranks_per_node == 1 else min(interconnect.ranks_per_node, ranks)
    nodes = range(ranks // size)
    clusters = "".join(
        f'<cluster id="n{n}" prefix="r" suffix="" radical="{n * size}-{(n + 1) * size - 1}" '
        f'speed="1Gf" bw="{network.RANK_RATE}Bps" lat="{network.LATENCY / 2}s" router_id="g{n}"/>'
        for n in nodes
    )
    links = "".join(
        f'<link id="l{n}" bandwidth="{interconnect.node_rate}Bps" latency="0s" '
        'sharing_policy="SPLITDUPLEX"/>'
        for n in nodes
    )
    routes = "".join(
        f'<zoneRoute src="n{a}" dst="n{b}" gw_src="g{a}" gw_dst="g{b}" symmetrical="NO">'
        f'<link_ctn id="l{a}" direction="UP"/><link_ctn id="l{b}" direction="DOWN"/></zoneRoute>'
        for a in nodes
        for b in nodes
        if a != b
    )
    return (
        '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
        f'<platform version="4.1"><zone id="all" routing="Full">{clusters}{links}{routes}</zone>'
        "</platform>\n"
    )


def _compile_benchmark() -> Path:
    """Uses smpicc's flags with the build's compiler, since smpicc's own may lack C23."""
    program = prepare_work_directory() / "cluster_bench.smpi"
    sources = (REPO / "bench/scaling/cluster_bench.c", BUILD / "bench/libsynthetic.a")
    includes = (f"-I{REPO / directory}" for directory in ("src", "bench/common"))
    compiler = re.findall(r"(?m)^CMAKE_C_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())
    flags = subprocess.check_output(["smpicc", "-show"], text=True).split()[1:]
    inputs = [*includes, *map(str, (*sources, BUILD / "src/librbe.a"))]
    subprocess.run([compiler[0], "-O2", *inputs, *flags, "-o", program], check=True)
    return program


def simulate_cluster(
    program: Path, interconnect: Network, atoms: float, ranks: int, time_computation: bool
) -> dict[str, float]:
    """With `time_computation`, the code between two MPI calls takes its measured time on this host.
    Otherwise it takes no simulated time."""
    directory = prepare_work_directory()
    (directory / "platform.xml").write_text(_format_platform(interconnect, ranks))
    (directory / "hosts").write_text("".join(f"r{rank}\n" for rank in range(ranks)))
    command = ["smpirun", "-np", str(ranks), "-platform", "platform.xml", "-hostfile", "hosts"]
    command += [f"--cfg={name}:{value}" for name, value in SETTINGS.items()]
    command += [f"--cfg=smpi/simulate-computation:{int(time_computation)}"]
    command += ["--log=root.thres:error", f"./{program.name}", str(atoms), str(STEPS)]
    output = subprocess.run(command, cwd=directory, stdout=subprocess.PIPE, text=True, check=True)
    tokens = output.stdout.split()
    return dict(zip(tokens[::2], map(float, tokens[1::2]), strict=True))


def main() -> None:
    program = _compile_benchmark()
    times = (
        "Communication: simulated / model (ms)",
        "With computation",
        "`pppm` model / simulated",
    )
    print_header("Atoms", "Ranks", "Network", *times, "MB per rank")
    for requested_atoms, ranks, interconnect in CASES:
        communication, total = (
            simulate_cluster(program, interconnect, requested_atoms, ranks, time_computation)
            for time_computation in (False, True)
        )
        atoms = total["atoms"]
        predicted = model.predict_rbe_times(model.WORST_CASE, interconnect, atoms, ranks)
        print_row(
            f"{atoms:,.0f}",
            f"{ranks:,}",
            interconnect.name,
            f"{1e3 * communication['seconds']:.3f} / {1e3 * predicted.communication:.3f}",
            f"{1e3 * total['seconds']:.3f} / {1e3 * sum(predicted):.3f}",
            f"{model.predict_pppm_seconds(interconnect, atoms, ranks) / total['seconds']:.1f}",
            f"{total['bytes'] / 1e6:.1f}",
        )
