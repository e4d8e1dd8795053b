"""Invented PDFs. Lengths are points from the top left corner of an A4 page."""

import io

import pypdfium2 as pdfium
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

from jobs.reading import pdf
from jobs.reading.blocks import Block
from schemas.papers import Gap

WIDTH, HEIGHT = 595, 842
PLAIN, BOLD = "Helvetica", "Helvetica-Bold"
DUTIES = [
    "Leverantören ska under hela avtalstiden ha en ansvarsförsäkring som täcker de skador som uppdraget kan orsaka.",
    "Anbudsgivaren ska bifoga två referenser från liknande uppdrag som har slutförts under de senaste tre åren.",
    "Fakturan ska skickas elektroniskt och innehålla beställarens referens samt en förteckning över utfört arbete.",
    "Personalen ska bära synlig legitimation och följa de ordningsregler som gäller i beställarens lokaler.",
    "Varje leverans ska aviseras senast två arbetsdagar i förväg och lämnas på den plats som beställaren anvisar.",
    "Underleverantörer får bytas ut endast om beställaren i förväg har godkänt bytet genom ett skriftligt besked.",
]


class Invented:
    def __init__(self, folder, name="invented.pdf", **options):
        self.path = folder / name
        self.canvas = Canvas(str(self.path), (WIDTH, HEIGHT), **options)

    def line(self, text, x=72, y=100, font=PLAIN, size=10):
        self.canvas.setFont(font, size)
        self.canvas.drawString(x, HEIGHT - y, text)

    def text(self, text, x=72, y=100, width=450):
        """Wraps it, and gives the place of the next line."""
        for line in simpleSplit(text, PLAIN, 10, width):
            self.line(line, x, y)
            y += 12
        return y

    def prose(self, texts, x=72, y=100, width=450):
        for text in texts:
            y = self.text(text, x, y, width) + 8
        return y

    def table(self, rows, lefts, y=100, ruled=True, padding=8, heading=True):
        """`lefts` ends with the table's right edge."""
        tops = [y]
        for row in rows:
            if heading and row is rows[0]:
                for text, left in zip(row, lefts, strict=False):
                    self.line(text, left + 5, y + 12, BOLD)
                y += 12 + padding
            else:
                cells = zip(row, lefts, lefts[1:], strict=False)
                y = max(self.text(text, left + 5, y + 12, right - left - 16) for text, left, right in cells)
                y += padding - 12
            tops.append(y)
        if ruled:
            self.canvas.grid(lefts, [HEIGHT - top for top in tops])
        return y

    def picture(self, image, x=0, y=0, width=WIDTH, height=HEIGHT):
        self.canvas.drawImage(ImageReader(image), x, HEIGHT - y - height, width, height)

    def turn(self):
        self.canvas.showPage()

    def save(self):
        self.canvas.save()
        return self.path

    def read(self, cache=None):
        return Read(self.save(), cache)

    def scanned(self):
        with pdfium.PdfDocument(io.BytesIO(self.canvas.getpdfdata())) as document:
            return document[0].render(scale=200 / 72, grayscale=True).to_pil().convert("L")


class Read:
    def __init__(self, path, cache=None):
        self.content = list(pdf.read(path, cache or path.parent))
        self.blocks = [part for part in self.content if isinstance(part, Block)]
        self.gaps = [part for part in self.content if isinstance(part, Gap)]
        self.texts = [block.text for block in self.blocks]
        self.cells = [(*block.cell[:3], block.text) for block in self.blocks if block.cell]
