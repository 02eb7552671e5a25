/* A context of OpenGL, with no window. */
#ifndef LAPSE_TESTS_GPU_OPENGL_DEVICE_H
#define LAPSE_TESTS_GPU_OPENGL_DEVICE_H

#include "devices.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/glcorearb.h>

/* Makes it current, with something to draw on. */
LAPSE_C_LINKAGE void open_opengl(bool is_es);

#endif
