// Compute rdf/rbe against compute rdf, on the same trajectory.
#include "lammps_instance.h"

using testing::HasSubstr;

namespace {

// Random atoms of three types in unequal numbers, with bonds between types 1 and 2.
std::string make_mixture(int dimension) {
    const std::string z_range = dimension == 3 ? "0 13" : "-0.5 0.5";
    return "units real\natom_style full\ndimension " + std::to_string(dimension) +
           "\nregion box prism 0 21 0 17 " + z_range + R"( 3 0 0
        create_box 3 box bond/types 1 extra/bond/per/atom 20 extra/special/per/atom 200
        create_atoms 1 random 60 11 NULL
        create_atoms 2 random 90 12 NULL
        create_atoms 3 random 130 13 NULL
        mass * 20
        group first type 1
        group second type 2
        group most id 1:250
        pair_style zero 7
        pair_coeff * *
        bond_style zero
        bond_coeff *
        special_bonds lj 0 0 0.5 coul 0 0.5 0
        create_bonds many first second 1 0 1.2
        velocity all create 3000 5 loop geom
        fix dynamics all nve
        timestep 5
        neigh_modify every 1 delay 0
    )";
}

// The first evaluation is the base style's, so this compares later ones. Returns the log.
std::string expect_same_array(const std::string &script, const std::string &group,
                              const std::string &arguments, int column_count) {
    SCOPED_TRACE(arguments);
    Lammps lammps(script + "compute tested " + group + " rdf/rbe 20 " + arguments +
                      "\ncompute expected " + group + " rdf 20 " + arguments + R"(
        fix tested all ave/time 5 1 5 c_tested[*] mode vector
        fix expected all ave/time 5 1 5 c_expected[*] mode vector
        run 20 post no)",
                  MPI_COMM_WORLD, "");
    for (int column = 1; column <= column_count; column++)
        for (int row = 1; row <= 20; row++) {
            const std::string element =
                "[" + std::to_string(row) + "][" + std::to_string(column) + "]";
            EXPECT_NEAR(lammps.evaluate_formula("f_tested" + element),
                        lammps.evaluate_formula("f_expected" + element), 1e-10)
                << element;
        }
    EXPECT_GT(lammps.evaluate_formula("f_expected[20][3]"), 1);
    return lammps.read_log();
}

TEST(Rdf, MatchesTheBaseStyle) {
    const auto is_replaced = HasSubstr("tested of style rdf is replaced");
    EXPECT_THAT(expect_same_array(make_mixture(3), "all", "", 3), is_replaced);
    EXPECT_THAT(expect_same_array(make_mixture(3), "most", "2 1 1*2 2*3 3 3", 7), is_replaced);
    EXPECT_THAT(expect_same_array("newton off\n" + make_mixture(2) + "fix plane all enforce2d\n",
                                  "all", "1 2 cutoff 7", 3),
                is_replaced);
    EXPECT_THAT(expect_same_array(make_mixture(3) + "region left block 0 9 INF INF INF INF units "
                                                    "box\ngroup third type 3\n"
                                                    "fix loss third evaporate 3 2 left 7\n",
                                  "all", "3 *", 3),
                is_replaced);
}

TEST(Rdf, FallsBackIfTheNeighborListOmitsPairs) {
    EXPECT_THAT(
        expect_same_array(make_mixture(3) + "neigh_modify exclude type 1 3\n", "all", "", 3),
        HasSubstr("because neigh_modify excludes"));
    EXPECT_THAT(expect_same_array(make_mixture(3) + "pair_coeff 1 3 4\n", "all", "", 3),
                HasSubstr("types 1 and 3 are listed only up to 4"));
}

} // namespace
