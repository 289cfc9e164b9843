"""Test scripts/install and its CMake code against mock lmp executables. Nothing is compiled."""

import os
import shlex
import socket
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path
from shutil import which

REPO = Path(__file__).resolve().parents[2]
RELEASE = "22 Jul 2025 - Update 4"
SERIAL, MPICH = "LAMMPS MPI STUBS for LAMMPS version 22 Jul 2025", "MPICH Version:\t4.2"


def write_file(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


class Install(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory(prefix="a user's home ")
        self.addCleanup(directory.cleanup)
        self.home = Path(directory.name).resolve()
        # A bound port that does not listen simulates a machine without a network.
        bound_socket = socket.socket()
        self.addCleanup(bound_socket.close)
        bound_socket.bind(("127.0.0.1", 0))
        self.archive_url = f"http://127.0.0.1:{bound_socket.getsockname()[1]}"
        self.environment = os.environ | {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": f"{self.home / 'bin'}:{os.environ['PATH']}",
            "no_proxy": "127.0.0.1",
        }
        for name in ("LAMMPS_PLUGIN_PATH", *(f"CMAKE_{x}_COMPILER_LAUNCHER" for x in ("C", "CXX"))):
            self.environment.pop(name, None)
        (self.home / "tmp").mkdir()

    def create_mock_program(self, output: str) -> Path:
        path = write_file(self.home / "bin/lmp", f"#!/bin/sh\nprintf %s {shlex.quote(output)}\n")
        path.chmod(0o755)
        return path

    def create_mock_lammps(
        self, release: str = RELEASE, mpi: str = SERIAL, packages: str = "KSPACE \nPLUGIN "
    ) -> Path:
        """Create a mock lmp that prints its help text and a memory map with libraries in lib."""
        return self.create_mock_program(
            f"\nLarge-scale Atomic/Molecular Massively Parallel Simulator - {release}\n\n"
            f"MPI v4.1: {mpi}\n\n"
            "KOKKOS package API: OpenMP\nKOKKOS package precision: mixed\n\n-DLAMMPS_BIGBIG\n\n"
            f"Installed packages:\n\n{packages}\n\nList of individual style options\n"
            f"0-1 r-xp 0 08:01 7   {self.home}/lib/liblammps.so.0\n"
            f"1-2 r-xp 0 08:01 8   {self.home}/lib/libmpi.so.12\n"
        )

    def install_headers(self, version: str, mpi_header: str = "") -> None:
        write_file(self.home / "include/lammps/kspace.h", "")
        write_file(self.home / "include/mpi.h", mpi_header)
        package = self.home / "lib/cmake/LAMMPS/LAMMPSConfigVersion.cmake"
        write_file(package, f'set(PACKAGE_VERSION "{version}")\n')

    def create_source_tree(self, update: int = 4) -> Path:
        tree = self.home / "lammps source"
        write_file(tree / "src/lammps.h", "")
        write_file(
            tree / "src/version.h",
            f'#define LAMMPS_VERSION "22 Jul 2025"\n#define LAMMPS_UPDATE "Update {update}"\n',
        )
        return tree

    def create_archive(self, tree: Path) -> Path:
        """Archive `tree` at the URL from which RELEASE is downloaded."""
        path = self.home / "stable_22Jul2025_update4.tar.gz"
        with tarfile.open(path, "w:gz") as archive:
            archive.add(tree, "lammps-stable")
        self.archive_url = self.home.as_uri()
        return path

    def run_command(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.home, env=self.environment, capture_output=True, text=True
        )

    def expect_install_error(self, message_pattern: str, *arguments: str | Path) -> None:
        initial_files = set(self.home.rglob("*"))
        result = self.run_command(
            REPO / "scripts/install", f"-DRBE_ARCHIVE_URL={self.archive_url}", *arguments
        )
        self.assertEqual(result.returncode, 1, result.stdout)
        self.assertRegex(result.stderr, rf"\Aerror: [^\n]*{message_pattern}[^\n]*\n\Z")
        self.assertEqual(set(self.home.rglob("*")), initial_files)

    def configure_project(self, *options: str) -> str:
        """Return CMake's output and the compiler command lines."""
        url = f"-DRBE_ARCHIVE_URL={self.archive_url}"
        result = self.run_command("cmake", "-S", REPO, "-B", "build", url, *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout + (self.home / "build/compile_commands.json").read_text()

    def test_invalid_paths(self) -> None:
        self.expect_install_error("no program at .*/nowhere/lmp: give the path", "nowhere/lmp")
        broken = self.create_mock_program(
            "starting\nlmp: error while loading shared libraries: libmpi.so.40\n"
        )
        self.expect_install_error("libmpi.so.40.*load its modules", broken)
        self.expect_install_error(
            "contains no LAMMPS source tree", self.create_mock_lammps(), "--source", "bin"
        )
        self.expect_install_error("Cannot install in .*lmp", "lmp", "--prefix=~/bin/lmp/x")
        self.expect_install_error("has a colon", "lmp", "--prefix", "a:b")

    def test_missing_packages(self) -> None:
        self.expect_install_error(
            "no PLUGIN package.*-DPKG_PLUGIN=on", self.create_mock_lammps(packages="KSPACE")
        )
        self.expect_install_error("no KSPACE package", self.create_mock_lammps(packages="PLUGIN"))

    def test_missing_or_mismatched_mpi(self) -> None:
        lammps = self.create_mock_lammps(mpi=MPICH)
        self.expect_install_error(
            "No MPI compiler.*of MPICH 4.2", lammps, "-DMPI_C_COMPILER=/no/mpicc"
        )
        self.install_headers("2025.7.22.4", mpi_header="#define OPEN_MPI 1\n")
        self.expect_install_error("mpi.h belongs to a different MPI", lammps)

    def test_older_compiler_is_reported(self) -> None:
        lammps = self.create_mock_lammps()
        for variable, name in (("CC", "gcc"), ("CXX", "g++")):
            compiler = shlex.quote(os.environ.get(variable) or which(f"{name}-16") or name)
            wrapper = f'#!/bin/sh\nexec {compiler} -w -U__GNUC__ -D__GNUC__=15 "$@"\n'
            self.environment[variable] = str(write_file(self.home / f"bin/older-{name}", wrapper))
            Path(self.environment[variable]).chmod(0o755)
        self.expect_install_error("needs GCC 16 or later, but .*older-gcc is GNU 15", lammps)

    def test_kokkos_is_disabled_if_not_found(self) -> None:
        self.create_mock_lammps(packages="KOKKOS KSPACE PLUGIN")
        output = self.configure_project(
            "-DLAMMPS_EXECUTABLE=lmp", f"-DLAMMPS_SOURCE_DIR={self.create_source_tree()}"
        )
        self.assertRegex(output, "device styles are disabled.*-DLAMMPS_BUILD_DIR")
        self.assertNotIn("RBE_WITH_KOKKOS", output)

    def test_no_network(self) -> None:
        self.expect_install_error(
            "fetch .*/stable_22Jul2025_update4.tar.gz .*--source", self.create_mock_lammps()
        )
        self.expect_install_error(
            "fetch .*/patch_4Feb2025.tar.gz", self.create_mock_lammps("4 Feb 2025")
        )
        self.expect_install_error(
            "is not a tagged release", self.create_mock_lammps("22 Jul 2025 - Development")
        )

    def test_mismatched_releases_are_rejected(self) -> None:
        lammps = self.create_mock_lammps(mpi=MPICH)
        for version in ("2025.7.22.3", "20250204"):
            self.install_headers(version)
            self.expect_install_error("could not be downloaded", lammps)
        mismatched_source = self.create_source_tree(update=3)
        self.expect_install_error(
            f"Update 3, but .* is {RELEASE}", lammps, "--source", mismatched_source
        )
        self.create_archive(mismatched_source)
        self.expect_install_error(f"Update 3, but .* is {RELEASE}", lammps)

    def test_header_search_order_is_source_then_installation_then_archive(self) -> None:
        self.create_mock_lammps(mpi=MPICH)
        self.install_headers("2025.7.22.4")
        tarball = self.create_archive(self.create_source_tree())
        output = self.configure_project("-DLAMMPS_EXECUTABLE=lmp")
        self.assertIn(f"headers in {self.home}/include/lammps\n", output)
        self.assertIn("in mixed precision", output)
        self.assertIn("-DLAMMPS_BIGBIG", output)
        self.assertNotIn("RBE_WITH_LAMMPS_SOURCE", output)
        output = self.configure_project("-DLAMMPS_EXECUTABLE=~/bin/lmp", "-DRBE_DOWNLOAD_SOURCE=on")
        self.assertIn("downloading file:", output)
        self.assertIn("RBE_WITH_LAMMPS_SOURCE", output)
        output = self.configure_project(
            "-DLAMMPS_EXECUTABLE=bin/lmp", "-DLAMMPS_SOURCE_DIR=lammps source"
        )
        self.assertIn(f"headers in {self.home}/lammps source/src\n", output)
        output = self.configure_project(f"-DLAMMPS_SOURCE_DIR={tarball.name}")
        self.assertIn("/lammps-headers/lammps-stable/src\n", output)

    def test_check_fails_for_inaccurate_or_inactive_plugin(self) -> None:
        replacement_log = "lj/cut/coul/long is replaced\nrbe replaces kspace style ewald\n"
        for log, error, should_pass in (
            (replacement_log, "5.0e-05", True),
            (replacement_log, "3.0e-04", False),
            (replacement_log, "nan", False),
            ("", "5.0e-05", False),
        ):
            lammps = self.create_mock_program(f"{log}\nrelative force error = {error}\n")
            result = self.run_command(
                "cmake",
                f"-DLAMMPS_EXECUTABLE={lammps}",
                "-DRBE_PLUGIN_DIR=.",
                "-DRBE_STOP_FILE=stopped",
                "-P",
                REPO / "cmake/host/check.cmake",
            )
            self.assertEqual(result.returncode == 0, should_pass, result.stderr)

    def test_export_line_quotes_the_plugin_directory(self) -> None:
        prefix = self.home / 'a "$b" `c`'
        self.environment["LAMMPS_PLUGIN_PATH"] = "/others"
        line = self.run_command(
            "cmake",
            f"-DCMAKE_INSTALL_PREFIX={prefix}",
            "-Dplugin_directory=lib",
            "-P",
            REPO / "cmake/announce.cmake",
        ).stdout
        path = self.run_command("sh", "-c", line + "printenv LAMMPS_PLUGIN_PATH").stdout
        self.assertEqual(path, f"{prefix}/lib:/others\n")


if __name__ == "__main__":
    unittest.main()
