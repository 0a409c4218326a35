/* A V4L2 camera at /dev/video7, preloaded under OpenCV's real backend. Every other /dev/video* is hidden.
 *
 * $EMULATED_UVC is a folder of raw frames, named FOURCC-WIDTH-NUMBER, which also decide the formats on offer.
 * The camera is unplugged when they run out.
 * Like many real ones, it rounds sizes and rates silently, takes an exposure only in manual mode, and has no gain.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BUFFER = 1 << 20, BUFFERS = 4 };
static int camera = -1, rate = 30, exposure = 156, exposure_mode = V4L2_EXPOSURE_APERTURE_PRIORITY, sent;
static struct v4l2_pix_format mode = {.width = 640, .height = 480, .pixelformat = V4L2_PIX_FMT_YUYV};

static const char *in_folder(const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("EMULATED_UVC"), name);
    return path;
}

static const char *frame_path(unsigned fourcc, int width, int number) {
    char name[64];
    snprintf(name, sizeof name, "%.4s-%d-%d", (char *)&fourcc, width, number);
    return in_folder(name);
}

static int fail(int code) { return errno = code, -1; }

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int permissions = va_arg(rest, int);
    va_end(rest);
    if (strncmp(path, "/dev/video", 10)) return syscall(SYS_openat, AT_FDCWD, path, flags, permissions);
    if (strcmp(path, "/dev/video7")) return fail(ENOENT);
    camera = memfd_create("camera", 0);
    return ftruncate(camera, BUFFERS * BUFFER) ? -1 : camera;
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

static int set_format(struct v4l2_pix_format *asked) {
    mode.width = asked->width < 480 ? 320 : 640;
    mode.height = mode.width * 3 / 4;
    mode.pixelformat = access(frame_path(asked->pixelformat, mode.width, 0), R_OK) ? V4L2_PIX_FMT_YUYV : asked->pixelformat;
    mode.bytesperline = mode.width * (mode.pixelformat == V4L2_PIX_FMT_GREY ? 1 : 2);
    mode.sizeimage = mode.bytesperline * mode.height;
    *asked = mode;
    return 0;
}

static int deliver(struct v4l2_buffer *buffer) {
    static char bytes[BUFFER];
    FILE *file = fopen(frame_path(mode.pixelformat, mode.width, sent), "rb");
    if (!file) return fail(ENODEV);
    buffer->bytesused = fread(bytes, 1, BUFFER, file);
    fclose(file);
    buffer->index = sent % BUFFERS;
    buffer->length = BUFFER;
    buffer->timestamp = (struct timeval){1000 + sent / rate, sent % rate * 1000000L / rate};
    sent++;
    return pwrite(camera, bytes, buffer->bytesused, buffer->index * BUFFER) < 0 ? -1 : 0;
}

static int *control(unsigned id) {
    return id == V4L2_CID_EXPOSURE_ABSOLUTE ? &exposure : id == V4L2_CID_EXPOSURE_AUTO ? &exposure_mode : NULL;
}

int ioctl(int descriptor, unsigned long request, void *argument) {
    if (descriptor != camera || _IOC_TYPE(request) != 'V') return syscall(SYS_ioctl, descriptor, request, argument);
    struct v4l2_buffer *buffer = argument;
    struct v4l2_control *setting = argument;
    struct v4l2_fract *interval = &((struct v4l2_streamparm *)argument)->parm.capture.timeperframe;
    switch ((unsigned)request) {
    case VIDIOC_QUERYCAP:
        ((struct v4l2_capability *)argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        return 0;
    case VIDIOC_G_FMT: ((struct v4l2_format *)argument)->fmt.pix = mode; return 0;
    case VIDIOC_S_FMT: return set_format(&((struct v4l2_format *)argument)->fmt.pix);
    case VIDIOC_S_PARM: rate = interval->denominator > 45 * interval->numerator ? 60 : 30; /* falls through */
    case VIDIOC_G_PARM: *interval = (struct v4l2_fract){1, rate}; return 0;
    case VIDIOC_QUERYBUF: buffer->length = BUFFER, buffer->m.offset = buffer->index * BUFFER; return 0;
    case VIDIOC_DQBUF: return deliver(buffer);
    case VIDIOC_QUERYCTRL: return control(setting->id) ? 0 : fail(EINVAL);
    case VIDIOC_G_CTRL: setting->value = *control(setting->id); return 0;
    case VIDIOC_S_CTRL:
        if (setting->id == V4L2_CID_EXPOSURE_ABSOLUTE && exposure_mode != V4L2_EXPOSURE_MANUAL) return fail(EACCES);
        *control(setting->id) = setting->value;
        return 0;
    case VIDIOC_REQBUFS: case VIDIOC_QBUF: case VIDIOC_STREAMON: case VIDIOC_STREAMOFF: return 0;
    default: return fail(EINVAL);
    }
}
