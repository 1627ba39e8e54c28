// Keeps the generic code of the standard library busy until it is stopped.
use std::collections::{BTreeMap, HashMap};

#[derive(Debug, Clone)]
enum Node {
    Number(f64),
    Name(String),
    Sum(Box<Node>, Box<Node>),
    Scaled { factor: i32, node: Box<Node> },
}

fn grow(depth: u32, seed: u64) -> Node {
    match (depth, seed % 3) {
        (0, 0) => Node::Name(format!("name{}", seed % 50)),
        (0, _) => Node::Number(seed as f64 / 8.0),
        (_, 0) => Node::Scaled { factor: depth as i32 - 4, node: Box::new(grow(depth - 1, seed / 3 + 7)) },
        _ => Node::Sum(Box::new(grow(depth - 1, seed * 5 % 1009)), Box::new(grow(depth - 1, seed + 1))),
    }
}

fn evaluate(node: &Node, names: &HashMap<String, f64>) -> Option<f64> {
    match node {
        Node::Number(number) => Some(*number),
        Node::Name(name) => names.get(name).copied(),
        Node::Sum(left, right) => Some(evaluate(left, names)? + evaluate(right, names)?),
        Node::Scaled { factor, node } => evaluate(node, names).map(|value| value * *factor as f64),
    }
}

fn count_words(text: &str) -> Vec<(usize, &str)> {
    let mut counts = BTreeMap::new();
    for word in text.split(|letter: char| !letter.is_alphanumeric()) {
        *counts.entry(word).or_insert(0) += 1;
    }
    let mut ranked: Vec<_> = counts.into_iter().map(|(word, count)| (count, word)).collect();
    ranked.sort();
    ranked
}

fn main() {
    for round in 1u64.. {
        let names: HashMap<_, _> = (0..50).map(|n| (format!("name{}", n), n as f64)).collect();
        let tree = grow(8, round);
        let text = format!("{:?}", tree.clone());
        if evaluate(&tree, &names) == Some(count_words(&text).len() as f64 + 0.01) {
            break;
        }
    }
}
