//! Average-linkage clustering on a sparse graph. A missing link counts as zero.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

/// Two clusters stay apart if their average link is below this share of the cohesion within the looser one.
const LOOSEST_JOIN: f32 = 0.635;

/// A smaller cluster has too few links to say how tight it is.
const SMALLEST_WITH_COHESION: usize = 3;

#[derive(Clone, Copy)]
pub struct Link {
    pub ends: (usize, usize),
    pub strength: f32,
}

/// Starts from the [`components`] in `originals`, and joins while two clusters average `threshold` or more.
pub fn cluster(originals: &[usize], links: &[Link], fresh: &[bool], threshold: f32) -> Vec<Vec<usize>> {
    let count = originals.len();
    let mut clusters = Clusters {
        members: (0..count).map(|item| vec![item]).collect(),
        sums: vec![FxHashMap::default(); count],
        inner: vec![0.0; count],
    };
    for &Link { ends: (a, b), strength } in links {
        clusters.sums[a].insert(b, strength);
        clusters.sums[b].insert(a, strength);
    }
    for (item, &original) in originals.iter().enumerate() {
        if item != original {
            clusters.join(original, item);
        }
    }
    let mut queue: BinaryHeap<Candidate> =
        (0..count).flat_map(|item| clusters.candidates(item, threshold)).collect();
    while let Some(Candidate { average_bits, a, b }) = queue.pop() {
        let is_outdated = clusters.average(a, b).to_bits() != average_bits;
        if is_outdated {
            continue;
        }
        // Retellings are always looser with their original, as time has passed, so that does not part them.
        let is_fresh = |cluster: usize| clusters.members[cluster].iter().all(|&member| fresh[member]);
        if is_fresh(a) == is_fresh(b) && clusters.are_distinct(a, b) {
            continue;
        }
        clusters.join(a, b);
        queue.extend(clusters.candidates(a, threshold));
    }
    clusters.members.into_iter().filter(|members| !members.is_empty()).collect()
}

/// For each of `count` items, the lowest item that `pairs` connect it to.
pub fn components(count: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..count).collect();
    let root = |parents: &mut [usize], mut item: usize| {
        while parents[item] != item {
            parents[item] = parents[parents[item]];
            item = parents[item];
        }
        item
    };
    for (a, b) in pairs {
        let (a, b) = (root(&mut parents, a), root(&mut parents, b));
        parents[a.max(b)] = a.min(b);
    }
    (0..count).map(|item| root(&mut parents, item)).collect()
}

/// Two clusters that could be joined. The closest pair is the greatest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// Positive floats order as their bits do.
    average_bits: u32,
    a: usize,
    b: usize,
}

struct Clusters {
    members: Vec<Vec<usize>>,
    /// The summed strength from each cluster to its neighbours.
    sums: Vec<FxHashMap<usize, f32>>,
    /// The summed strength within each cluster.
    inner: Vec<f32>,
}

impl Clusters {
    /// The joins of this cluster that average `threshold` or more.
    fn candidates(&self, cluster: usize, threshold: f32) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for &other in self.sums[cluster].keys() {
            let average = self.average(cluster, other);
            if average >= threshold {
                candidates.push(Candidate {
                    average_bits: average.to_bits(),
                    a: cluster.min(other),
                    b: cluster.max(other),
                });
            }
        }
        candidates
    }

    fn average(&self, a: usize, b: usize) -> f32 {
        self.sums[a].get(&b).map_or(0.0, |sum| sum / (self.members[a].len() * self.members[b].len()) as f32)
    }

    /// Two tight groups that are much looser with each other are look-alikes, not one event.
    fn are_distinct(&self, a: usize, b: usize) -> bool {
        let cohesion = |cluster: usize| {
            let size = self.members[cluster].len();
            if size < SMALLEST_WITH_COHESION {
                0.0
            } else {
                self.inner[cluster] / (size * (size - 1) / 2) as f32
            }
        };
        self.average(a, b) < LOOSEST_JOIN * cohesion(a).min(cohesion(b))
    }

    fn join(&mut self, kept: usize, gone: usize) {
        self.inner[kept] += self.inner[gone] + self.sums[kept].get(&gone).unwrap_or(&0.0);
        let members = std::mem::take(&mut self.members[gone]);
        self.members[kept].extend(members);
        for (neighbour, sum) in std::mem::take(&mut self.sums[gone]) {
            self.sums[neighbour].remove(&gone);
            if neighbour != kept {
                *self.sums[kept].entry(neighbour).or_default() += sum;
                *self.sums[neighbour].entry(kept).or_default() += sum;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_strong_link_does_not_chain_two_groups() {
        let links =
            [(0, 1, 0.9), (2, 3, 0.9), (1, 2, 0.8)].map(|(a, b, strength)| Link { ends: (a, b), strength });
        assert_eq!(cluster(&[0, 1, 2, 3], &links, &[true; 4], 0.4), [[0, 1], [2, 3]]);
    }

    #[test]
    fn copies_stay_together_with_no_link_between_them() {
        assert_eq!(
            cluster(&components(3, [(2, 0)].into_iter()), &[], &[true; 3], 0.4),
            [vec![0, 2], vec![1]]
        );
    }
}
