//! Removing forms, tables, lists and divs whose make-up says that they are not content.

use super::Strictness;
use super::measure::{Measure, Tree};
use super::prune::is_just_inside;
use crate::html::dom::Tag::*;
use crate::html::dom::{NodeId, Tag};
use crate::{Error, js};

const ADVERT_WORDS: [&str; 10] = [
    "ad",
    "advertising",
    "advertisement",
    "pub",
    "publicité",
    "werb",
    "werbung",
    "广告",
    "реклама",
    "anuncio",
];
const LOADING_WORDS: [&str; 5] = ["loading", "正在加载", "загрузка", "chargement", "cargando"];
const LONGEST_PLACEHOLDER: u32 = 13;
/// Text with this many commas is kept, whatever else is true of it.
const PROSE_COMMAS: u32 = 10;

/// The elements that may be judged, in document order: none that is, or is inside, a data table.
pub fn suspects(tree: &Tree, container: NodeId, strictness: Strictness) -> Vec<NodeId> {
    if !strictness.remove_clutter {
        return Vec::new();
    }
    tree.descendants_where(container, |node| !tree.is_data_table(node))
        .filter(|&node| {
            matches!(tree[node].tag, Div | Fieldset | Form | Table | Ul) && !tree.is_data_table(node)
        })
        .collect()
}

/// Judges the suspects tag by tag, last to first, so that each is judged without the clutter it held.
pub fn remove(
    tree: &mut Tree,
    suspects: &[NodeId],
    tags: &[Tag],
    strictness: Strictness,
) -> Result<(), Error> {
    for &tag in tags {
        for &element in suspects.iter().rev() {
            if tree[element].tag == tag && is_clutter(tree, element, strictness) {
                tree.detach(element);
            }
            tree.budget.check()?;
        }
    }
    Ok(())
}

fn is_clutter(tree: &mut Tree, element: NodeId, strictness: Strictness) -> bool {
    let measure = *tree.measure(element);
    if measure.has_data_table || is_just_inside(tree, element, Code) {
        return false;
    }
    let weight = strictness.weight(tree, element);
    if weight < 0.0 {
        return true;
    }
    if measure.text.ascii_commas >= PROSE_COMMAS || measure.has_video {
        return false;
    }
    if is_placeholder(tree, element, &measure) {
        return true;
    }
    let is_list = tree[element].tag == Ul || share(measure.list_text, &measure) > 0.9;
    looks_wrong(tree, element, &measure, weight, is_list) && !(is_list && is_gallery(tree, element, &measure))
}

fn share(length: u32, measure: &Measure) -> f64 {
    if measure.text.is_blank() { 0.0 } else { f64::from(length) / f64::from(measure.text.collapsed) }
}

/// Whether all that it says is "Advertisement" or "Loading…".
fn is_placeholder(tree: &Tree, element: NodeId, measure: &Measure) -> bool {
    if !(1..=LONGEST_PLACEHOLDER).contains(&measure.text.collapsed) {
        return false;
    }
    let text = tree.text_content(measure.text_holder.unwrap_or(element));
    // Unicode case folding also takes the long s for an s.
    let text = js::trim(&text).to_lowercase().replace('ſ', "s");
    let stem = text.strip_suffix('…').or_else(|| text.strip_suffix("...")).unwrap_or(&text);
    ADVERT_WORDS.contains(&text.as_str()) || LOADING_WORDS.contains(&stem)
}

fn looks_wrong(tree: &mut Tree, element: NodeId, measure: &Measure, weight: f64, is_list: bool) -> bool {
    let &Measure { paragraphs, images, items, inputs, embeds, .. } = measure;
    let (length, in_figure) = (measure.text.collapsed, is_just_inside(tree, element, Figure));
    let mostly_images = !in_figure && images > 1 && 2 * paragraphs < images;
    let stray_items = !is_list && items > paragraphs + 100;
    let many_inputs = inputs > paragraphs / 3;
    let short_link = !is_list
        && !in_figure
        && share(measure.heading_text, measure) < 0.9
        && length < 25
        && !matches!(images, 1 | 2)
        && measure.link_text > 0;
    let bare_embed = embeds > 1 || (embeds == 1 && length < 75);
    let empty = images == 0 && !measure.has_prose;
    let max_link_density = if weight >= 25.0 { Some(0.5) } else { (!is_list).then_some(0.2) };
    // Links within the page count for less, so the plain share is an upper bound that spares most sums.
    let too_linky = |limit| share(measure.link_text, measure) > limit && tree.link_density(element) > limit;
    mostly_images
        || stray_items
        || many_inputs
        || short_link
        || bare_embed
        || empty
        || max_link_density.is_some_and(too_linky)
}

/// Whether a list has as many images as items, and no child with several elements.
fn is_gallery(tree: &Tree, list: NodeId, measure: &Measure) -> bool {
    measure.images == measure.items
        && tree.child_elements(list).all(|child| tree.child_elements(child).nth(1).is_none())
}
