//! Merges the stacks of both builds into one tree of frames.

use super::frame::Frame;
use super::profile::{Baseline, Sample};
use super::ranking::cost;
use mare_mark::model::Cost;

/// A frame is left out if it is narrower than this share of the graph in both builds.
const MIN_WIDTH: f64 = 0.003;
/// The most frames in a graph. The narrowest are left out first.
const MAX_FRAMES: usize = 1_500;
/// The most calls on a stack that are shown. Deeper ones count for the last of those.
const MAX_CALLS: usize = 40;

#[derive(Default)]
struct Node<'s> {
    function: &'s str,
    is_inlined: bool,
    ns: f64,
    baseline_ns: f64,
    /// Indices into [`Tree::nodes`].
    callees: Vec<usize>,
}

struct Tree<'s> {
    /// The root is the first.
    nodes: Vec<Node<'s>>,
}

/// Returns the frames of the graph, each before its callees. The first is called `name`.
pub(super) fn frames(name: &str, current: &[Sample], baseline: Baseline<'_>) -> Vec<Cost> {
    let root = Node {
        function: name,
        ..Node::default()
    };
    let mut tree = Tree { nodes: vec![root] };
    for sample in current {
        for node in tree.path(&shown_frames(sample)) {
            tree.nodes[node].ns += sample.ns;
        }
    }
    for sample in baseline.samples().unwrap_or_default() {
        if let Baseline::Symbols(_) = baseline {
            tree.add_baseline_symbols(0, &shown_frames(sample), sample.ns);
        } else {
            for node in tree.path(&shown_frames(sample)) {
                tree.nodes[node].baseline_ns += sample.ns;
            }
        }
    }
    tree.list(baseline)
}

fn shown_frames(sample: &Sample) -> Vec<&Frame> {
    let mut calls = 0;
    let is_shown = |frame: &&Frame| {
        calls += usize::from(!frame.is_inlined);
        calls <= MAX_CALLS
    };
    sample.payload().take_while(is_shown).collect()
}

impl<'s> Tree<'s> {
    /// Returns the root and the node of each of `frames`, and adds those that are new.
    fn path(&mut self, frames: &[&'s Frame]) -> Vec<usize> {
        let mut path = vec![0];
        for (depth, frame) in frames.iter().enumerate() {
            let mut callees = self.nodes[path[depth]].callees.iter().copied();
            let known = callees.find(|&it| self.nodes[it].function == frame.function);
            path.push(known.unwrap_or_else(|| self.add_callee(path[depth], frame)));
        }
        path
    }

    fn add_callee(&mut self, caller: usize, frame: &'s Frame) -> usize {
        let index = self.nodes.len();
        self.nodes[caller].callees.push(index);
        self.nodes.push(Node {
            function: &frame.function,
            is_inlined: frame.is_inlined,
            ..Node::default()
        });
        index
    }

    /// Adds a baseline's stack that has no inlined frames, below `node`.
    ///
    /// The current build may call one function from several inlined frames of its caller. The
    /// baseline's time is then divided among those calls as the current time is.
    fn add_baseline_symbols(&mut self, node: usize, frames: &[&'s Frame], ns: f64) {
        self.nodes[node].baseline_ns += ns;
        let Some((frame, rest)) = frames.split_first() else {
            return;
        };
        let (mut calls, mut pending) = (Vec::new(), self.nodes[node].callees.clone());
        while let Some(index) = pending.pop() {
            let callee = &self.nodes[index];
            if callee.is_inlined {
                pending.extend(&callee.callees);
            } else if callee.function == frame.function {
                calls.push(index);
            }
        }
        if calls.is_empty() {
            calls.push(self.add_callee(node, frame));
        }
        let total_ns: f64 = calls.iter().map(|&call| self.nodes[call].ns).sum();
        for call in calls {
            let share = if total_ns > 0.0 {
                self.nodes[call].ns / total_ns
            } else {
                1.0
            };
            self.add_baseline_symbols(call, rest, ns * share);
        }
    }

    /// Returns a node's share of the graph, in the build in which that is larger.
    fn width(&self, index: usize) -> f64 {
        let (node, root) = (&self.nodes[index], &self.nodes[0]);
        // Without a baseline the second share is NaN, which `max` ignores.
        (node.ns / root.ns).max(node.baseline_ns / root.baseline_ns)
    }

    /// Lists the nodes that are wide enough. The widest callee of each comes first.
    fn list(&self, baseline: Baseline<'_>) -> Vec<Cost> {
        let mut widths: Vec<f64> = (0..self.nodes.len()).map(|it| self.width(it)).collect();
        widths.sort_by(|a, b| b.total_cmp(a));
        let too_narrow = widths
            .get(MAX_FRAMES)
            .map_or(MIN_WIDTH, |it| it.max(MIN_WIDTH));

        let (mut frames, mut pending) = (Vec::new(), vec![(0, 0)]);
        while let Some((index, depth)) = pending.pop() {
            let node = &self.nodes[index];
            let baseline_ns = match baseline {
                Baseline::None => None,
                Baseline::Symbols(_) if node.is_inlined => None,
                _ => Some(node.baseline_ns),
            };
            let mut frame = cost(node.function, node.ns, baseline_ns);
            (frame.depth, frame.inlined) = (depth, node.is_inlined);
            frames.push(frame);

            let mut callees = node.callees.clone();
            callees.retain(|&callee| self.width(callee) > too_narrow);
            callees.sort_by(|&a, &b| self.nodes[a].ns.total_cmp(&self.nodes[b].ns));
            pending.extend(callees.into_iter().map(|callee| (callee, depth + 1)));
        }
        frames
    }
}

#[cfg(test)]
mod tests {
    use super::super::profile::sample;
    use super::*;

    fn outline(current: &[Sample], baseline: Baseline<'_>) -> Vec<String> {
        let line = |it: &Cost| format!("{} {} {} {:?}", it.depth, it.name, it.ns, it.baseline_ns);
        frames("all", current, baseline).iter().map(line).collect()
    }

    #[test]
    fn a_function_keeps_its_frame_when_it_becomes_inlined_and_the_harness_has_none() {
        let current = [
            sample("mare_mark::run ~call_mut@/rustc/1/ops.rs:1 ~a", 30.0),
            sample("mare_mark::run tiny", 0.0),
        ];
        let old = [
            sample("mare_mark::run a", 10.0),
            sample("mare_mark::run gone", 5.0),
        ];
        assert_eq!(
            outline(&current, Baseline::Full(&old)),
            [
                "0 all 30 Some(15.0)",
                "1 a 30 Some(10.0)",
                "1 gone 0 Some(5.0)"
            ]
        );
    }

    #[test]
    fn a_baseline_of_symbols_is_matched_through_inlined_frames() {
        let current = [sample("a ~x b", 30.0), sample("a ~y b", 10.0)];
        let old = [sample("a b", 8.0), sample("a gone", 2.0)];
        assert_eq!(
            outline(&current, Baseline::Symbols(&old))[1..],
            [
                "1 a 40 Some(10.0)",
                "2 x 30 None",
                "3 b 30 Some(6.0)",
                "2 y 10 None",
                "3 b 10 Some(2.0)",
                "2 gone 0 Some(2.0)"
            ]
        );
    }

    #[test]
    fn deep_recursion_is_cut_off() {
        let current = [sample(&["f"; 5_000].join(" "), 1.0)];
        assert_eq!(outline(&current, Baseline::None).len(), MAX_CALLS + 1);
    }
}
