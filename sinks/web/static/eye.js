// Draws a frame with its mask, contours and lids on a canvas, at whatever size the page's style gives it.

const theme = getComputedStyle(document.documentElement);
export const colour = (name) => theme.getPropertyValue(`--${name}`);

export function decodeImage(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return createImageBitmap(new Blob([bytes]));
}

// Clears a canvas, sized to the screen's own pixels, for drawing in CSS pixels.
export function blankCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height };
}

export class EyeView {
  // After changing `options`, call `draw`. `cover` fills the canvas and crops; otherwise the whole frame fits.
  constructor(canvas, options = {}) {
    this.canvas = canvas;
    this.options = { contours: true, lids: true, mask: true, mirrored: false, cover: false, ...options };
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  // `picture` is from `describe_picture`, or null; `eyes` is a result's list.
  async show(picture, eyes = []) {
    const [image, mask] = await Promise.all([picture, picture?.mask].map((part) => part && decodeImage(part.image)));
    this.image?.close();
    this.mask?.close();
    Object.assign(this, { picture, eyes, image, mask });
    this.draw();
  }

  draw() {
    const { pen, width, height } = blankCanvas(this.canvas);
    const { picture, options } = this;
    if (!picture) return;
    const scale = (options.cover ? Math.max : Math.min)(width / picture.width, height / picture.height);
    pen.translate(width / 2, height / 2);
    pen.scale(options.mirrored ? -scale : scale, scale);
    pen.translate(-picture.width / 2, -picture.height / 2);
    pen.drawImage(this.image, 0, 0, picture.width, picture.height);
    if (options.mask && this.mask) pen.drawImage(this.mask, picture.mask.left, picture.mask.top);

    pen.beginPath();
    pen.rect(0, 0, picture.width, picture.height);
    pen.clip();
    pen.translate(0.5, 0.5); // results count from the centre of the first pixel
    pen.lineJoin = pen.lineCap = "round";
    for (const { pupil, iris, eyelids } of this.eyes) {
      if (options.lids) {
        for (const lid of [eyelids.upper, eyelids.lower]) if (lid) trace(pen, lid, "lid", scale);
      }
      if (options.contours) {
        trace(pen, [...iris.contour, iris.contour[0]], "iris", scale);
        trace(pen, [...pupil.contour, pupil.contour[0]], "pupil", scale);
      }
    }
  }
}

// A dark edge under each line keeps it visible on white sclera.
function trace(pen, points, name, scale) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  for (const [style, width] of [["#0006", 3.5], [colour(name), 1.75]]) {
    pen.strokeStyle = style;
    pen.lineWidth = width / scale;
    pen.stroke();
  }
}
