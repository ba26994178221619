//! Follows a page's text operators, to find where each glyph stands.

use hayro_font::kurbo::{Affine, Point, Vec2};
use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Dict, Name, Object, ObjectIdentifier};
use hayro_syntax::page::{Page, Resources};
use rustc_hash::FxHashSet;

use super::fonts::{Fonts, Style};
use super::lines::{Glyph, Lines};
use super::{Length, Sheet};
use crate::Error;

/// About four times what a reference of 2,400 pages has.
const MAX_GLYPHS: usize = 20_000_000;

/// The part of the graphics state that places text.
#[derive(Clone, Copy)]
struct State {
    transform: Affine,
    font: Option<usize>,
    size: f64,
    character_spacing: f64,
    word_spacing: f64,
    stretch: f64,
    leading: f64,
    rise: f64,
}

#[derive(Default)]
pub struct Interpreter<'a> {
    fonts: Fonts<'a>,
    lines: Lines,
    /// The page's far corner.
    corner: Point,
    /// The forms that are being drawn, and those that showed no glyph.
    skipped_forms: FxHashSet<ObjectIdentifier>,
    glyphs: usize,
    unknown_glyphs: usize,
}

impl<'a> Interpreter<'a> {
    pub fn read(&mut self, page: &Page<'a>) -> Result<Sheet, Error> {
        let (width, height) = page.render_dimensions();
        self.corner = Point::new(width.into(), height.into());
        let state = State {
            transform: Affine::new(page.initial_transform(true).as_coeffs()),
            font: None,
            size: 0.0,
            character_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
        };
        self.run(page.operations(), page.resources(), state)?;
        Ok(Sheet { lines: std::mem::take(&mut self.lines).finish(), height: length(height.into()) })
    }

    /// The style of each font, once every page is read.
    pub fn finish(self) -> Result<Vec<Style>, Error> {
        match self.glyphs {
            0 => Err(Error::NoText),
            glyphs if self.unknown_glyphs > glyphs / 2 => Err(Error::UnknownGlyphs),
            _ => Ok(self.fonts.all.iter().map(|font| font.style()).collect()),
        }
    }

    fn run(
        &mut self,
        mut operations: UntypedIter,
        resources: &Resources<'a>,
        mut state: State,
    ) -> Result<(), Error> {
        let (mut saved, mut line_start, mut cursor) = (Vec::new(), Affine::IDENTITY, Affine::IDENTITY);
        let mut named_fonts: Vec<(Name, Option<usize>)> = Vec::new();
        let mut path_start = None;
        while let Some(operation) = operations.next() {
            let operand = |place| operation.operands().nth(place);
            let number =
                |place| if let Some(Object::Number(it)) = operand(place) { it.as_f64() } else { 0.0 };
            let matrix = || Affine::new(std::array::from_fn(number));
            let operator: &[u8] = operation.operator;
            let point = || Point::new(number(0), number(1));
            let on_page = |point| upright(state.transform * point, 0);
            match (operator, std::mem::replace(&mut path_start, (operator == b"m").then(point))) {
                (b"l", Some(start)) => self.lines.add_rule(on_page(start), on_page(point())),
                (b"re", _) => {
                    self.lines.add_rule(on_page(point()), on_page(point() + (number(2), number(3))))
                }
                _ => {}
            }
            match (operator, operand(0)) {
                (b"q", _) => saved.push(state),
                (b"Q", _) => state = saved.pop().unwrap_or(state),
                (b"cm", _) => state.transform *= matrix(),
                (b"Tc", _) => state.character_spacing = number(0),
                (b"Tw", _) => state.word_spacing = number(0),
                (b"Tz", _) => state.stretch = number(0) / 100.0,
                (b"TL", _) => state.leading = number(0),
                (b"TD", _) => state.leading = -number(1),
                (b"Ts", _) => state.rise = number(0),
                (b"\"", _) => (state.word_spacing, state.character_spacing) = (number(0), number(1)),
                (b"Tf", Some(Object::Name(name))) => {
                    let known = named_fonts.iter().find(|(known, _)| known == name).map(|(_, font)| *font);
                    state.size = number(1);
                    state.font = known.unwrap_or_else(|| {
                        let font = resources.get_font(name).and_then(|dict| self.fonts.place_of(&dict));
                        named_fonts.push((name.clone(), font));
                        font
                    });
                }
                (b"Do", Some(Object::Name(name))) => self.draw_form(name, resources, state)?,
                _ => {}
            }
            let moved = match operator {
                b"BT" => Some(Affine::IDENTITY),
                b"Tm" => Some(matrix()),
                b"Td" | b"TD" => Some(line_start * Affine::translate((number(0), number(1)))),
                b"T*" | b"'" | b"\"" => Some(line_start * Affine::translate((0.0, -state.leading))),
                _ => None,
            };
            if let Some(start) = moved {
                (line_start, cursor) = (start, start);
            }
            if matches!(operator, b"Tj" | b"TJ" | b"'" | b"\"") {
                match operation.operands().last() {
                    Some(Object::Array(parts)) => self.show(parts.iter::<Object>(), &state, &mut cursor)?,
                    text => self.show(text.cloned(), &state, &mut cursor)?,
                }
            }
        }
        Ok(())
    }

    fn draw_form(&mut self, name: &Name, outer: &Resources<'a>, mut state: State) -> Result<(), Error> {
        let Some(form) = outer.get_x_object(name) else { return Ok(()) };
        let is_form = form.dict().get::<Name>("Subtype").is_some_and(|kind| kind.as_str() == "Form");
        if !is_form || !self.skipped_forms.insert(form.obj_id()) {
            return Ok(());
        }
        let (before, own) = (self.glyphs, form.dict().get::<Dict>("Resources").map(Resources::new));
        state.transform *= form.dict().get("Matrix").map_or(Affine::IDENTITY, Affine::new);
        let content = form.decoded_data().unwrap_or_default();
        self.run(UntypedIter::new(&content), own.as_ref().unwrap_or(outer), state)?;
        if self.glyphs > before {
            self.skipped_forms.remove(&form.obj_id());
        }
        Ok(())
    }

    /// Shows strings, between which numbers move the cursor back.
    fn show<'o>(
        &mut self,
        parts: impl IntoIterator<Item = Object<'o>>,
        state: &State,
        cursor: &mut Affine,
    ) -> Result<(), Error> {
        let Some(place) = state.font else { return Ok(()) };
        let font = &mut self.fonts.all[place];
        let forward =
            if font.program.is_horizontal() { Vec2::new(state.stretch, 0.0) } else { Vec2::new(0.0, -1.0) };
        let to_page = state.transform * *cursor * Affine::translate((0.0, state.rise));
        let [a, b, c, d, ..] = to_page.as_coeffs();
        let (origin, step) =
            (to_page * Point::ZERO, Vec2::new(a * forward.x + c * forward.y, b * forward.x + d * forward.y));
        let size = 10 * length((c * c + d * d).sqrt() * state.size.abs() * font.scale / 10.0);
        let turns = quarter_turns(step * state.size);
        let mut travelled = 0.0;
        for part in parts {
            let mut bytes = match &part {
                Object::String(text) => text.as_bytes(),
                Object::Number(back) => {
                    travelled -= back.as_f64() / 1000.0 * state.size;
                    continue;
                }
                _ => continue,
            };
            while !bytes.is_empty() {
                let code = font.program.read_code(bytes, 0);
                bytes = bytes.get(usize::from(code.len.max(1))..).unwrap_or_default();
                let character = font.character(code);
                let width = character.advance / 1000.0 * state.size;
                let (start, end) = (origin + step * travelled, origin + step * (travelled + width));
                let word_spacing = if (code.value, code.len) == (32, 1) { state.word_spacing } else { 0.0 };
                travelled += width + state.character_spacing + word_spacing;
                self.glyphs += 1;
                let is_on_page =
                    (0.0..=self.corner.x).contains(&start.x) && (0.0..=self.corner.y).contains(&start.y);
                match &character.text {
                    Some(text) if is_on_page => {
                        let ((left, baseline), (right, _)) = (upright(start, turns), upright(end, turns));
                        self.lines.add(Glyph { text, font: place, size, turns, left, right, baseline });
                    }
                    Some(_) => {}
                    None => self.unknown_glyphs += 1,
                }
            }
        }
        *cursor *= Affine::translate(forward * travelled);
        if self.glyphs > MAX_GLYPHS { Err(Error::TooMuchText) } else { Ok(()) }
    }
}

fn length(points: f64) -> Length {
    Length::from((points * 100.0).round() as i32)
}

/// How many times a line that runs this way has been turned clockwise.
fn quarter_turns(direction: Vec2) -> u8 {
    match direction.x.abs() >= direction.y.abs() {
        true => 2 * u8::from(direction.x < 0.0),
        false => 1 + 2 * u8::from(direction.y < 0.0),
    }
}

/// A point's place once the page is turned so that the line runs to the right.
fn upright(point: Point, turns: u8) -> (Length, Length) {
    (0..turns).fold((length(point.x), length(point.y)), |(x, y), _| (y, -x))
}
