//! Undoes the filters of PNG rows.
//!
//! The `png` crate can, but it spends most of a scan on the Paeth filter, a byte at a time. In a mask
//! nearly every stretch repeats the row above, and such a stretch can be copied.

use std::io::{self, Read};
use std::mem;

const STRETCH: usize = 32;

/// The rows of one pass. Each buffer starts with a pixel of zeros, which is what lies left of the image.
pub(super) struct Rows {
    row: Vec<u8>,
    above: Vec<u8>,
    pixel_bytes: usize,
}

impl Rows {
    pub(super) fn new(row_bytes: usize, pixel_bytes: usize) -> Self {
        let zeros = || vec![0; pixel_bytes + row_bytes];
        Self { row: zeros(), above: zeros(), pixel_bytes }
    }

    pub(super) fn read(&mut self, stream: &mut impl Read) -> io::Result<&[u8]> {
        mem::swap(&mut self.row, &mut self.above);
        let (row, above, step) = (&mut *self.row, &*self.above, self.pixel_bytes);
        let mut filter = [0];
        stream.read_exact(&mut filter)?;
        stream.read_exact(&mut row[step..])?;
        match filter {
            [0] => {}
            [1] => undo_sub(row, step),
            [2] => row.iter_mut().zip(above).for_each(|(byte, up)| *byte = byte.wrapping_add(*up)),
            [3] => (step..row.len())
                .for_each(|at| row[at] = row[at].wrapping_add(row[at - step].midpoint(above[at]))),
            [4] => undo_paeth(row, above, step),
            [other] => return Err(io::Error::other(format!("a row has the unknown filter {other}"))),
        }
        Ok(&row[step..])
    }
}

fn undo_sub(row: &mut [u8], step: usize) {
    for start in (step..row.len()).step_by(STRETCH) {
        let (end, left) = (row.len().min(start + STRETCH), row[start - 1]);
        if step == 1 && row[start..end] == [0; STRETCH] {
            row[start..end].fill(left);
        } else {
            (start..end).for_each(|at| row[at] = row[at].wrapping_add(row[at - step]));
        }
    }
}

fn undo_paeth(row: &mut [u8], above: &[u8], step: usize) {
    for start in (step..row.len()).step_by(STRETCH) {
        let end = row.len().min(start + STRETCH);
        // Where the left equals the upper left, the prediction is the byte above. With nothing added
        // to it, that holds again for the next byte.
        if row[start..end] == [0; STRETCH] && (start - step..start).all(|at| row[at] == above[at]) {
            row[start..end].copy_from_slice(&above[start..end]);
            continue;
        }
        for at in start..end {
            row[at] = row[at].wrapping_add(paeth(row[at - step], above[at], above[at - step]));
        }
    }
}

/// The neighbour that is nearest to `left + up - corner`. The first wins a tie.
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    if left == corner {
        return up;
    }
    let estimate = i16::from(left) + i16::from(up) - i16::from(corner);
    let distance = |byte: u8| (estimate - i16::from(byte)).abs();
    let nearer = |best: u8, other: u8| if distance(other) < distance(best) { other } else { best };
    nearer(nearer(left, up), corner)
}
