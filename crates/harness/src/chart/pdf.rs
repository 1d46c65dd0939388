//! Converts a picture to PDF, with its text as text in embedded fonts.

use std::sync::Arc;

use krilla::Document;
use krilla::geom::Size;
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla_svg::{SurfaceExt, SvgSettings};
use usvg::fontdb::{Database, Family, Query};

use super::canvas::{FONTS, Picture};
use crate::failure::{Failure, Result};
use crate::folder::signature;

const POINTS_PER_PIXEL: f32 = 0.75;

/// A converter, with the system's fonts.
pub struct Pdf(usvg::Options<'static>);

impl Pdf {
    pub fn new() -> Result<Self> {
        let mut fonts = Database::new();
        fonts.load_system_fonts();
        // Without a font, the converter would leave all text out.
        if fonts.query(&Query { families: &FONTS.map(Family::Name), ..Query::default() }).is_none()
        {
            let failure = Failure::at_run_time(format!(
                "a PDF needs one of these fonts: {}",
                FONTS.join(", ")
            ));
            return Err(failure
                .help("install one, such as the package fonts-liberation, or put it in ~/.fonts"));
        }
        Ok(Self(usvg::Options { fontdb: Arc::new(fonts), ..usvg::Options::default() }))
    }

    /// The bytes of the PDF file that is to be named `file`.
    pub fn convert(&self, picture: &Picture, file: &str) -> Result<Vec<u8>> {
        let failure = |cause: &dyn std::fmt::Display| {
            Failure::at_run_time(format!("cannot draw {file}: {cause}"))
        };
        let tree = usvg::Tree::from_str(&picture.svg, &self.0).map_err(|error| failure(&error))?;
        let size = Size::from_wh(
            POINTS_PER_PIXEL * tree.size().width(),
            POINTS_PER_PIXEL * tree.size().height(),
        );
        let size = size.ok_or_else(|| failure(&"it has no area"))?;
        let mut document = Document::new();
        document.set_metadata(Metadata::new().creator(signature(file)));
        let mut page = document.start_page_with(PageSettings::new(size));
        page.surface().draw_svg(&tree, size, SvgSettings::default());
        page.finish();
        document.finish().map_err(|error| failure(&error))
    }
}
