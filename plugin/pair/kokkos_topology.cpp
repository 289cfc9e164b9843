#include "pair/kokkos_topology.h"

#include "context/device.h"

#include "atom_kokkos.h"
#include "atom_masks.h"
#include "comm.h"
#include "domain.h"
#include "kokkos.h"
#include "neigh_request.h"
#include "neighbor_kokkos.h"

using namespace LAMMPS_NS;

namespace rbe {
namespace {

template <class DualView>
using DeviceView =
    std::decay_t<decltype(std::declval<DualView &>().template view<LMPDeviceType>())>;

// As in LAMMPS's neighbor lists, only an image within half a box is bonded.
class ImageFinder {
public:
    ImageFinder(AtomKokkos &atoms, const Domain &domain)
        : map_style(atoms.map_style), map_array(atoms.k_map_array), map_hash(atoms.k_map_hash) {
        if (map_style == Atom::MAP_ARRAY) map_array.sync<LMPDeviceType>();
        if (map_style == Atom::MAP_HASH) map_hash.sync<LMPDeviceType>();
        atoms.k_sametag.sync<LMPDeviceType>();
        next_images = atoms.k_sametag.view<LMPDeviceType>();
        positions = atoms.k_x.view<LMPDeviceType>();
        for (int axis = 0; axis < 3; axis++)
            max_offsets[axis] = domain.periodicity[axis] ? domain.prd_half[axis] : HUGE_VAL;
        max_id = atoms.map_tag_max;
    }

    // The index of the image of atom `id` beside atom `index`, or -1.
    KOKKOS_INLINE_FUNCTION int find_image(int index, tagint id) const {
        if (id > max_id) return -1;
        int image = AtomKokkos::map_kokkos<LMPDeviceType>(id, map_style, map_array, map_hash);
        for (; image >= 0; image = next_images(image)) {
            bool is_near = true;
            for (int axis = 0; axis < 3; axis++)
                is_near &= !(fabs(double(positions(index, axis) - positions(image, axis))) >
                             max_offsets[axis]);
            if (is_near) break;
        }
        return image;
    }

    // The local atom of a ghost whose periodic shift is positive along the last axis that has one,
    // else -1.
    KOKKOS_INLINE_FUNCTION int find_image_owner(int ghost, tagint id) const {
        const int owner = AtomKokkos::map_kokkos<LMPDeviceType>(id, map_style, map_array, map_hash);
        for (int axis = 2; owner >= 0 && axis >= 0; axis--) {
            const double shift = positions(ghost, axis) - positions(owner, axis);
            if (fabs(shift) > max_offsets[axis]) return shift > 0 ? owner : -1;
        }
        return -1;
    }

private:
    int map_style;
    decltype(AtomKokkos::k_map_array) map_array;
    decltype(AtomKokkos::k_map_hash) map_hash;
    DeviceView<decltype(AtomKokkos::k_sametag)> next_images;
    DeviceView<decltype(AtomKokkos::k_x)> positions;
    double max_offsets[3] = {};
    tagint max_id;
};

struct FindImageOwners {
    ImageFinder finder;
    DeviceView<decltype(AtomKokkos::k_tag)> ids;
    int local_count;
    int *owners;

    KOKKOS_INLINE_FUNCTION void operator()(int ghost) const {
        const int owner = finder.find_image_owner(local_count + ghost, ids(local_count + ghost));
        owners[ghost] = owner < local_count ? owner : -1;
    }
};

using SpecialCounts = DeviceView<decltype(AtomKokkos::k_nspecial)>;

struct FindMaxPartnerCount {
    SpecialCounts special_counts;

    KOKKOS_INLINE_FUNCTION void operator()(int atom, int &max_count) const {
        if (special_counts(atom, 2) > max_count) max_count = special_counts(atom, 2);
    }
};

struct FindPartners {
    ImageFinder finder;
    SpecialCounts special_counts;
    DeviceView<decltype(AtomKokkos::k_special)> special_ids;
    int local_count;
    rbe_bonded_partner *partners;
    int *partner_counts;

    KOKKOS_INLINE_FUNCTION void operator()(int atom) const {
        int count = 0;
        for (int separation = 0, k = 0; separation < RBE_BOND_LEVELS; separation++)
            for (; k < special_counts(atom, separation); k++)
                if (const int image = finder.find_image(atom, special_ids(atom, k)); image >= 0)
                    partners[int64_t{count++} * local_count + atom] = {image, separation};
        partner_counts[atom] = count;
    }
};

// A ghost oxygen that lacks a hydrogen lies at the outer edge of the ghosts, beyond every cutoff.
struct FindHydrogens {
    ImageFinder finder;
    DeviceView<decltype(AtomKokkos::k_type)> types;
    DeviceView<decltype(AtomKokkos::k_tag)> ids;
    int local_count, oxygen_type, hydrogen_type;
    int *hydrogens;

    KOKKOS_INLINE_FUNCTION void operator()(int atom, tagint &incomplete_id) const {
        int found[2] = {-1, -1};
        bool is_water = types(atom) == oxygen_type;
        for (int k = 0; is_water && k < 2; k++) {
            found[k] = finder.find_image(atom, ids(atom) + 1 + k);
            is_water = found[k] >= 0 && types(found[k]) == hydrogen_type;
            if (!is_water && atom < local_count && ids(atom) > incomplete_id)
                incomplete_id = ids(atom);
        }
        for (int k = 0; k < 2; k++) hydrogens[2 * int64_t{atom} + k] = is_water ? found[k] : -1;
    }
};

} // namespace

struct KokkosTopology::Buffers {
    device::Buffer<rbe_bonded_partner> partners;
    device::Buffer<int> partner_counts, hydrogens, image_owners;
};

KokkosTopology::KokkosTopology(LAMMPS *lmp) : Pointers(lmp), buffers(std::make_unique<Buffers>()) {
    atomKK = static_cast<AtomKokkos *>(atom);
}

KokkosTopology::~KokkosTopology() = default;

void KokkosTopology::update() {
    constexpr ExecutionSpace space = ExecutionSpaceFromDevice<LMPDeviceType>::space;
    atomKK->sync(space, TAG_MASK | MASK_MASK | MOLECULE_MASK | SPECIAL_MASK);
    find_bonded_partners();
    find_image_owners();
}

void KokkosTopology::find_bonded_partners() {
    max_partner_count = 0;
    if (atom->molecular != Atom::MOLECULAR || atom->nlocal == 0) return;
    const SpecialCounts special_counts = atomKK->k_nspecial.view<LMPDeviceType>();
    const device::Range local_atoms(0, atom->nlocal);
    Kokkos::parallel_reduce("rbe::count_partners", local_atoms, FindMaxPartnerCount{special_counts},
                            Kokkos::Max<int>(max_partner_count));
    if (max_partner_count == 0) return;
    Kokkos::parallel_for("rbe::find_partners", local_atoms,
                         FindPartners{{*atomKK, *domain},
                                      special_counts,
                                      atomKK->k_special.view<LMPDeviceType>(),
                                      atom->nlocal,
                                      buffers->partners.reserve(
                                          static_cast<size_t>(max_partner_count) * atom->nlocal),
                                      buffers->partner_counts.reserve(atom->nlocal)});
}

// On one rank every ghost is a periodic image, but only an atom map can tell of which atom.
void KokkosTopology::find_image_owners() {
    has_image_owners = comm->nprocs == 1 && atom->map_style != Atom::MAP_NONE && atom->nghost > 0;
    if (!has_image_owners) return;
    Kokkos::parallel_for("rbe::find_image_owners", device::Range(0, atom->nghost),
                         FindImageOwners{{*atomKK, *domain},
                                         atomKK->k_tag.view<LMPDeviceType>(),
                                         atom->nlocal,
                                         buffers->image_owners.reserve(atom->nghost)});
}

tagint KokkosTopology::find_hydrogens(int oxygen_type, int hydrogen_type) {
    const int count = atom->nlocal + atom->nghost;
    tagint incomplete_id = 0;
    Kokkos::parallel_reduce(
        "rbe::find_hydrogens", device::Range(0, count),
        FindHydrogens{{*atomKK, *domain},
                      atomKK->k_type.view<LMPDeviceType>(),
                      atomKK->k_tag.view<LMPDeviceType>(),
                      atom->nlocal,
                      oxygen_type,
                      hydrogen_type,
                      buffers->hydrogens.reserve(2 * static_cast<size_t>(count) + 1)},
        Kokkos::Max<tagint>(incomplete_id));
    return std::max<tagint>(incomplete_id, 0);
}

void KokkosTopology::get_arrays(rbe_kokkos_pair_arrays &arrays) const {
    arrays.atoms.hydrogens = buffers->hydrogens.data();
    arrays.image_owners = has_image_owners ? buffers->image_owners.data() : nullptr;
    arrays.types = atomKK->k_type.view<LMPDeviceType>().data();
    arrays.group_masks = atomKK->k_mask.view<LMPDeviceType>().data();
    arrays.molecule_ids =
        atom->molecule_flag ? atomKK->k_molecule.view<LMPDeviceType>().data() : nullptr;
    arrays.has_64_bit_ids = sizeof(tagint) == sizeof(int64_t);
    arrays.max_partner_count = max_partner_count;
    arrays.partners = max_partner_count ? buffers->partners.data() : nullptr;
    arrays.partner_counts = max_partner_count ? buffers->partner_counts.data() : nullptr;
}

void KokkosTopology::fill_forces_with_nan() const {
    Kokkos::deep_copy(atomKK->k_f.view<LMPDeviceType>(), NAN);
}

void KokkosTopology::keep_neighboring_on_device() const {
    static_cast<NeighborKokkos *>(neighbor)->device_flag = 1;
}

void KokkosTopology::make_device_request(LAMMPS *lmp, NeighRequest &request) {
    request.set_kokkos_device(1);
    if (lmp->kokkos->neighflag == FULL) request.enable_full();
}

} // namespace rbe
