//! Compares lookups in a hash map, a tree and a sorted vector. Half of the queries are for absent
//! keys.

use mare_mark::{Context, case, fixture, generator, oracle};
use std::collections::{BTreeMap, HashMap};

mare_mark::main!();

const QUERIES: usize = 512;

/// The keys and the queries. Every key is even, so an odd query finds nothing.
type Workload = (Vec<u64>, Vec<u64>);

#[generator(id = "half-hits", version = 1)]
fn half_hits(cx: &mut Context) -> Workload {
    let keys: Vec<u64> = (0..cx.scale()).map(|_| cx.rng().next_u64() & !1).collect();
    let queries = (0..QUERIES)
        .map(|_| keys[cx.rng().range(0..keys.len())] | u64::from(cx.rng().next_bool()))
        .collect();
    (keys, queries)
}

#[fixture(id = "map", version = 1)]
fn map<M: FromIterator<(u64, u64)>>((keys, _): &Workload) -> M {
    keys.iter().map(|&key| (key, key >> 32)).collect()
}

#[fixture(id = "sorted", version = 1)]
fn sorted(workload: &Workload) -> Vec<(u64, u64)> {
    let mut entries: Vec<_> = map(workload);
    entries.sort_unstable();
    entries
}

#[case(
    id = "lookup",
    input = half_hits,
    scales = [8, 128, 2_048, 32_768],
    elements = |(_, queries)| queries.len(),
    fixture = map::<HashMap<u64, u64>>
)]
fn hash_map(map: &HashMap<u64, u64>, (_, queries): &Workload) -> u64 {
    queries.iter().filter_map(|key| map.get(key)).sum()
}

#[case(against = hash_map, fixture = map::<BTreeMap<u64, u64>>)]
fn btree_map(map: &BTreeMap<u64, u64>, (_, queries): &Workload) -> u64 {
    queries.iter().filter_map(|key| map.get(key)).sum()
}

#[case(against = hash_map, fixture = sorted)]
fn binary_search(entries: &[(u64, u64)], (_, queries): &Workload) -> u64 {
    queries
        .iter()
        .filter_map(|key| entries.binary_search_by_key(key, |entry| entry.0).ok())
        .map(|at| entries[at].1)
        .sum()
}

#[oracle(of = hash_map)]
fn even_queries((_, queries): &Workload) -> u64 {
    queries
        .iter()
        .filter(|&key| key % 2 == 0)
        .map(|key| key >> 32)
        .sum()
}
