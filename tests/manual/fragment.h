/* What the manual's fragments of C take for granted. */
#include <gr-device.h>
#include <gr-drm.h>
#include <gr-service.h>
#include <gr-uio.h>
#include <gr.h>
#include <grrec.h>
#include <stdio.h>

extern const struct gr_platform platform;
extern const void *bytes;
extern size_t size;
extern float image[28 * 28], features[64], scores[10];

void report_failure(void);
void run_network(const float *in, float *out);
void run_front(const float *in, float *out);
void run_back(const float *in, float *out);
void layer_on_cpu(float *values);
void run_day_network(const float *in, float *out);
void run_night_network(const float *in, float *out);
