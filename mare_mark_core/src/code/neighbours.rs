//! Looks for an edit beside a piece of data, which could be an edit of the same constant.
//!
//! Other code may refer to the middle of a constant, and so divide it into two pieces. Nothing in the
//! executable tells that from two constants in a row.

use super::build::BuildCode;
use super::layout::Start;

/// Returns whether the pieces around the two `addresses`, one in each of the `builds`, may belong to the
/// same constant as those addresses do, and have been edited.
pub(super) fn has_edited_neighbour(builds: [&BuildCode<'_>; 2], addresses: [u64; 2]) -> bool {
    let own = [0, 1].map(|side| builds[side].layout().index_at(addresses[side]));
    for is_forwards in [true, false] {
        let (mut indices, mut addresses_crossed) = (own, 0);
        loop {
            let next = indices.map(|it| {
                if is_forwards {
                    it + 1
                } else {
                    it.wrapping_sub(1)
                }
            });
            let crossed = if is_forwards { next } else { indices };
            let start = builds[0].layout().starts.get(crossed[0]).map(|it| it.1);
            addresses_crossed += u32::from(start == Some(Start::Address));
            if start.is_none_or(|it| it >= Start::Object) || addresses_crossed > 1 {
                break;
            }
            indices = next;
            let [Some(ours), Some(theirs)] = [0, 1].map(|it| builds[it].plain_bytes(indices[it]))
            else {
                break;
            };
            if ours != theirs {
                // A piece that the other build has somewhere else has moved, and was not edited.
                let is_edited = ours.len() == theirs.len()
                    && !has_piece(builds[1], ours)
                    && !has_piece(builds[0], theirs);
                if is_edited {
                    return true;
                }
                break;
            }
        }
    }
    false
}

fn has_piece(build: &BuildCode<'_>, bytes: &[u8]) -> bool {
    let wanted = without_padding(bytes);
    let is_wanted = |index| build.plain_bytes(index).map(without_padding) == Some(wanted);
    (0..build.layout().starts.len()).any(is_wanted)
}

/// Removes the zeros with which the linker aligns whatever follows.
pub(super) fn without_padding(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes
        .iter()
        .rposition(|&byte| byte != 0)
        .map_or(0, |last| last + 1)]
}
