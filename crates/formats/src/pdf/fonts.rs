//! What a character code says and how wide it is, and whether a font is bold or for code.

use std::sync::Arc;

use hayro_cmap::BfString;
use hayro_font::{CMapResolverFn, CharCode, FontCache, FontGlyph, FontQuery, FontResolverFn};
use hayro_syntax::object::{Dict, Name};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::direction::is_right_to_left;

const BOLD_NAMES: [&str; 6] = ["bold", "black", "demi", "-medi", "cmb", "sfbx"];
/// Fewer letters can be equally wide in any font.
const LETTERS_TO_JUDGE: usize = 4;

#[derive(Clone, Copy)]
pub struct Style {
    pub is_bold: bool,
    pub is_code: bool,
}

pub struct Character {
    /// `None` if the font does not say.
    pub text: Option<String>,
    /// In thousandths of the font's size, along the line.
    pub advance: f64,
}

pub struct Font<'a> {
    pub program: hayro_font::Font<'a>,
    /// What its nominal size is multiplied by. Bitmap fonts choose their own units.
    pub scale: f64,
    is_bold: bool,
    shown: FxHashMap<CharCode, Character>,
}

/// The fonts of one file.
#[derive(Default)]
pub struct Fonts<'a> {
    pub all: Vec<Font<'a>>,
    places: FxHashMap<&'a [u8], Option<usize>>,
    cache: FontCache<'a>,
}

impl<'a> Fonts<'a> {
    /// The place in `all` of the font that a dictionary describes.
    pub fn place_of(&mut self, dict: &Dict<'a>) -> Option<usize> {
        *self.places.entry(dict.data()).or_insert_with(|| {
            // The library's own substitutes, never the system's.
            let fonts: FontResolverFn = Arc::new(|query| match query {
                FontQuery::Standard(font) => Some(font.get_font_data()),
                FontQuery::Fallback(wanted) => Some(wanted.pick_standard_font().get_font_data()),
            });
            let cmaps: CMapResolverFn = Arc::new(hayro_cmap::load_embedded);
            self.all.push(Font::new(dict, self.cache.font(dict, &fonts, &cmaps)?));
            Some(self.all.len() - 1)
        })
    }
}

impl<'a> Font<'a> {
    fn new(dict: &Dict<'a>, program: hayro_font::Font<'a>) -> Self {
        let name = |key| dict.get::<Name>(key).map(|name| name.as_str().to_owned()).unwrap_or_default();
        let base_font = name("BaseFont");
        let family = base_font.rsplit('+').next().unwrap_or_default().to_ascii_lowercase();
        let mut scale = 1.0;
        if name("Subtype") == "Type3" {
            let advances = (0..256).map(|value| program.code_advance(CharCode { value, len: 1 }).x);
            let widest = advances.fold(0.0, f64::max);
            if widest > 0.0 && !(250.0..=2500.0).contains(&widest) {
                scale = widest / 800.0;
            }
        }
        let is_bold = BOLD_NAMES.iter().any(|word| family.contains(word));
        Self { program, scale, is_bold, shown: FxHashMap::default() }
    }

    pub fn character(&mut self, code: CharCode) -> &Character {
        let font = &self.program;
        self.shown.entry(code).or_insert_with(|| {
            let unicode = match font.glyph(font.map_code(code), code) {
                FontGlyph::Outline(glyph) => glyph.as_unicode(),
                FontGlyph::Type3(glyph) => glyph.as_unicode(),
            };
            let text = match unicode {
                Some(BfString::Char(character)) => Some(character.to_string()),
                Some(BfString::String(text)) => Some(text),
                None if code.len == 1 && (0x20..0x7F).contains(&code.value) => {
                    Some(char::from(code.value as u8).to_string())
                }
                None => None,
            };
            let advance = font.code_advance(code);
            let advance = if font.is_horizontal() { advance.x } else { -advance.y };
            Character { text: text.as_deref().map(cleaned), advance }
        })
    }

    /// Flags and names are unreliable, so a font is for code if all that it has shown is equally wide.
    pub fn style(&self) -> Style {
        let visible = || {
            let texts = self.shown.values().filter_map(|it| Some((it.text.as_deref()?, it.advance)));
            texts.filter(|(text, advance)| !text.trim().is_empty() && *advance > 0.0)
        };
        let letters = visible().filter(|(text, _)| text.starts_with(|it: char| it.is_ascii_alphabetic()));
        let (narrowest, widest) = visible()
            .fold((f64::MAX, 0.0_f64), |(min, max), (_, advance)| (min.min(advance), max.max(advance)));
        Style {
            is_bold: self.is_bold,
            is_code: letters.count() >= LETTERS_TO_JUDGE && widest - narrowest <= 2.0,
        }
    }
}

/// Spells out ligatures and other presentation forms, and drops what cannot be read.
fn cleaned(text: &str) -> String {
    let mut clean = String::new();
    for character in text.chars() {
        match character {
            '\u{2F00}'..='\u{2FDF}' | '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' => {
                clean.extend(character.nfkc())
            }
            '\u{AD}' | '\u{2010}' | '\u{2011}' | '\u{2212}' => clean.push('-'),
            // The bullet of the Symbol font, as word processors write it.
            '\u{F0B7}' => clean.push('•'),
            _ if character.is_whitespace() => clean.push(' '),
            '\u{200B}' | '\u{FEFF}' | '\u{E000}'..='\u{F8FF}' | '\u{FFFD}'..='\u{FFFF}' => {}
            _ if character.is_control() => {}
            _ => clean.push(character),
        }
    }
    // Its line is going to be reversed.
    if clean.starts_with(is_right_to_left) { clean.chars().rev().collect() } else { clean }
}
