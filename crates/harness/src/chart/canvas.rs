//! Lines, shapes and text on an SVG drawing area, placed to a fraction of a pixel.

use std::cell::RefCell;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::style::Style;
use crate::experiment::Size;
use crate::folder::signature;
use crate::vocabulary::rounded;

pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
pub type Place = (f64, f64);

pub const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
pub const GREY: RGBColor = RGBColor(0x66, 0x66, 0x66);
pub const FAINT: RGBColor = RGBColor(0xe4, 0xe4, 0xe4);
pub const CACHE: RGBColor = RGBColor(0xf0, 0xea, 0xdc);

/// The size of most text.
pub const SMALL: f64 = Size::DEFAULT_FONT_SIZE;
pub const LINE_SPACING: f64 = 1.35;

/// Plotters' coordinates are integers, so a pixel is divided into this many units.
const FINENESS: f64 = 10.0;
/// Fonts whose letters have the widths that [`text_width`] expects.
pub const FONTS: [&str; 5] = ["Helvetica", "Arial", "Liberation Sans", "Arimo", "Nimbus Sans"];

/// An upper estimate of a text's width, since no font is at hand to measure it.
pub fn text_width(text: &str, size: f64) -> f64 {
    let width = |letter: char| match letter {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | ' ' | '.' | ',' | ';' | ':' | '(' | ')' | '-' => {
            0.34
        }
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.95,
        'A'..='Z' | '&' => 0.74,
        _ if letter.is_ascii() => 0.58,
        _ => 0.7 * textwrap::core::display_width(letter.encode_utf8(&mut [0; 4])) as f64,
    };
    size * text.chars().map(width).sum::<f64>()
}

/// The text in lines that fit the width.
pub fn wrap(text: &str, size: f64, width: f64) -> Vec<String> {
    let lines =
        |columns| textwrap::wrap(text, columns).into_iter().map(String::from).collect::<Vec<_>>();
    let fits = |lines: &Vec<String>| lines.iter().all(|line| text_width(line, size) <= width);
    (2..(width / size / 0.42) as usize).rev().map(lines).find(fits).unwrap_or_else(|| lines(1))
}

#[derive(Clone, Copy)]
pub enum Lettering {
    Plain(HPos),
    Bold(HPos),
    /// Centred, and reading upwards.
    Upright,
}

pub struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>, &'a RefCell<Vec<Spot>>);

pub struct Picture {
    pub svg: String,
    /// The size that it was drawn at, in which its spots lie.
    pub size: Place,
    /// The factor by which it is shown larger than that.
    pub scale: f64,
    pub spots: Vec<Spot>,
}

/// An area of a picture that has a tooltip.
pub struct Spot {
    pub centre: Place,
    pub size: Place,
    pub text: String,
}

impl Spot {
    /// Would one cover the other's centre? A level line does not count against a point on it, as its other
    /// parts stay free.
    fn collides_with(&self, other: &Self) -> bool {
        let (narrow, wide) = (self.size.0.min(other.size.0), self.size.0.max(other.size.0));
        wide < 5.0 * narrow
            && (self.centre.0 - other.centre.0).abs() < 0.6 * wide
            && (self.centre.1 - other.centre.1).abs() < 0.6 * self.size.1.max(other.size.1)
    }
}

fn fine((x, y): Place) -> (i32, i32) {
    ((x * FINENESS).round() as i32, (y * FINENESS).round() as i32)
}

fn pen(colour: impl Color, width: f64) -> ShapeStyle {
    colour.stroke_width((width * FINENESS) as u32)
}

impl Canvas<'_> {
    /// The picture that `paint` draws, on a white background so that it is legible on a dark page too.
    pub fn picture(
        name: &str,
        size: Place,
        scale: f64,
        paint: impl FnOnce(&Canvas<'_>) -> Drawn,
    ) -> Result<Picture, DrawingAreaErrorKind<std::io::Error>> {
        let spots = RefCell::default();
        let (mut svg, (width, height)) = (String::new(), fine(size));
        {
            let canvas = Canvas(
                SVGBackend::with_string(&mut svg, (width as u32, height as u32))
                    .into_drawing_area(),
                &spots,
            );
            canvas.0.fill(&WHITE)?;
            paint(&canvas)?;
            canvas.0.present()?;
        }
        let in_pixels = format!(
            "{} font-family=\"{}, sans-serif\" stroke-linejoin=\"round\" width=\"{}\" height=\"{}\"",
            signature(&format!("{name}.svg")),
            FONTS.join(", "),
            rounded(scale * size.0, 6),
            rounded(scale * size.1, 6)
        );
        let svg = svg.replacen(&format!("width=\"{width}\" height=\"{height}\""), &in_pixels, 1);
        // Plotters repeats these on every element. It escapes the quotes in a text, so none of that is touched.
        let svg = svg.replace(" font-family=\"sans-serif\"", "").replace(" opacity=\"1\"", "");
        Ok(Picture { svg, size, scale, spots: spots.take() })
    }

    /// Adds a tooltip. Marks that would hide each other share one, which lists them all.
    pub fn spot(&self, centre: Place, size: Place, text: &str) {
        if text.is_empty() {
            return;
        }
        let new = Spot { centre, size, text: text.into() };
        let mut spots = self.1.borrow_mut();
        match spots.iter_mut().find(|spot| spot.collides_with(&new)) {
            Some(spot) => spot.text += &format!("\n\n{text}"),
            None => spots.push(new),
        }
    }

    pub fn line(&self, places: &[Place], colour: impl Color, width: f64) -> Drawn {
        self.0.draw(&PathElement::new(
            Vec::from_iter(places.iter().copied().map(fine)),
            pen(colour, width),
        ))
    }

    pub fn dashes(&self, places: &[Place], colour: impl Color, dash: f64) -> Drawn {
        let places = Vec::from_iter(places.iter().copied().map(fine));
        self.0.draw(&DashedPathElement::new(
            places,
            (dash * FINENESS) as i32,
            (4.0 * FINENESS) as i32,
            pen(colour, 1.3),
        ))
    }

    pub fn area(&self, corners: &[Place], colour: impl Color) -> Drawn {
        self.0
            .draw(&Polygon::new(Vec::from_iter(corners.iter().copied().map(fine)), colour.filled()))
    }

    pub fn rectangle(
        &self,
        (left, top): Place,
        (right, bottom): Place,
        colour: impl Color,
    ) -> Drawn {
        self.area(&[(left, top), (right, top), (right, bottom), (left, bottom)], colour)
    }

    pub fn marker(&self, (x, y): Place, style: Style) -> Drawn {
        let corners = |radius: f64| {
            Vec::from_iter(style.marker.iter().map(|(dx, dy)| (x + radius * dx, y + radius * dy)))
        };
        self.area(&corners(4.0), style.colour)?;
        if style.is_hollow { self.area(&corners(2.3), WHITE) } else { Ok(()) }
    }

    pub fn ring(&self, centre: Place) -> Drawn {
        self.0.draw(&Circle::new(fine(centre), (7.0 * FINENESS) as i32, pen(INK, 1.2)))
    }

    /// The symbol for a published value.
    pub fn cross(&self, (x, y): Place, colour: RGBColor) -> Drawn {
        [1.0, -1.0].iter().try_for_each(|slope| {
            self.line(&[(x - 6.0, y - 6.0 * slope), (x + 6.0, y + 6.0 * slope)], colour, 1.5)
        })
    }

    /// The symbol for an upper bound: a bar at the bound, and an arrow along the unit vector `(dx, dy)`.
    pub fn bound(&self, (x, y): Place, (dx, dy): Place, colour: RGBColor) -> Drawn {
        let at =
            |along: f64, aside: f64| (x + along * dx + aside * dy, y + along * dy + aside * dx);
        self.line(&[at(0.0, -5.0), at(0.0, 5.0)], colour, 1.6)?;
        self.line(&[at(0.0, 0.0), at(7.0, 0.0)], colour, 1.6)?;
        self.area(&[at(6.0, -3.5), at(6.0, 3.5), at(12.0, 0.0)], colour)
    }

    /// Lines of text, with the first line centred vertically on `y`.
    pub fn paragraph(
        &self,
        lines: &[String],
        (x, y): Place,
        size: f64,
        lettering: Lettering,
        colour: RGBColor,
    ) -> Drawn {
        (0..).zip(lines).try_for_each(|(i, line)| {
            self.text(line, (x, y + f64::from(i) * size * LINE_SPACING), size, lettering, colour)
        })
    }

    /// One line of text, centred vertically on `place`.
    pub fn text(
        &self,
        text: &str,
        place: Place,
        size: f64,
        lettering: Lettering,
        colour: RGBColor,
    ) -> Drawn {
        // The SVG back end divides sizes by 1.24.
        let font = FontDesc::new(FontFamily::SansSerif, size * FINENESS * 1.24, FontStyle::Normal);
        let (font, align) = match lettering {
            Lettering::Plain(align) => (font, align),
            Lettering::Bold(align) => (font.style(FontStyle::Bold), align),
            Lettering::Upright => (font.transform(FontTransform::Rotate270), HPos::Center),
        };
        // XML forbids U+FFFE, U+FFFF and most ASCII control characters, even when escaped.
        let text = text.replace(
            |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
            " ",
        );
        self.0.draw_text(
            &text,
            &font.color(&colour).pos(Pos::new(align, VPos::Center)),
            fine(place),
        )
    }
}
