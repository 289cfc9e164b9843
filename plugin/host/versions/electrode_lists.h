// The IDs of an electrode fix's neighbor requests.
#pragma once

namespace rbe::versions {

// With `etypes on` the fix uses the last three. Only some releases, such as 30 Sep 2026 update 2,
// have a separate list for the forces; the others use the electrolyte list.
enum ElectrodeList { all_pairs, among_electrodes, with_electrolyte, for_forces, list_count };

} // namespace rbe::versions
