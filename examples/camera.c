/*
 * camera WIDTH HEIGHT DETECTOR.gr CLASSIFIER.gr [DEVICE] <FRAMES
 *
 * Finds the best box in each RGB frame, and classifies what is in it. The two networks share the
 * GPU, and the next frame is read while they run. It uses only installed headers:
 *
 *	cc camera.c $(pkg-config --cflags --libs libgr-device)
 *	ffmpeg -f v4l2 -s 640x480 -i /dev/video0 -f rawvideo -pix_fmt rgb24 - | ./a.out 640 480 ...
 *
 * Each network's first input is float32[1, 3, H, W], from -1 to 1. The detector is like UltraFace:
 * `scores` has a pair for each box, the second for an object, and `boxes` has its corners from 0 to
 * 1. The classifier's first output has a score for each class.
 */
#include <errno.h>
#include <gr-device.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	COLOURS = 3,
	LONGEST_SIDE = 1 << 14,
	FRAMES = 3 /* One is being read, one searched, and one classified. */
};

struct box {
	float left, top, right, bottom;
};

struct frame {
	size_t width, height;
	uint8_t *pixels;
};

struct tensor {
	struct gr_port_info info;
	float *values;
	size_t count;
	bool is_mapped;
};

struct stage {
	struct gr_network *network;
	struct tensor input, scores, boxes;
	bool is_running;
};

static void fail(const char *message)
{
	fprintf(stderr, "camera: %s\n", message);
	exit(EXIT_FAILURE);
}

static void check(enum gr_status status)
{
	if (status)
		fail(gr_last_error()->message);
}

static void *allocate(size_t size)
{
	void *memory = malloc(size);

	if (!memory)
		fail("out of memory");
	return memory;
}

static uint32_t first_port(struct gr_network *network, enum gr_role role)
{
	GR_STRUCT(gr_port_info, info);

	for (uint32_t port = 0; port < gr_network_port_count(network); port++)
		if (!gr_network_get_port(network, port, &info) && info.role == role)
			return port;
	return GR_NONE;
}

/* An input is written in place where that can be done. Outputs are copied, since they are read more
 * than once. */
static struct tensor open_tensor(struct gr_network *network, uint32_t port)
{
	struct tensor tensor = { .info.struct_size = sizeof(tensor.info) };
	GR_STRUCT(gr_port_map, map);

	check(gr_network_get_port(network, port, &tensor.info));
	if (tensor.info.type != GR_TYPE_FLOAT32)
		fail("the ports must be float32");
	size_t size = (size_t)tensor.info.size;
	bool is_input = tensor.info.role == GR_ROLE_INPUT;

	tensor.count = size / sizeof(float);
	tensor.is_mapped = is_input && !gr_network_map_port(network, port, &map) &&
			   map.stored_type == GR_TYPE_FLOAT32 && map.loop_count == 1 &&
			   map.span == size;
	tensor.values = tensor.is_mapped ? map.data : allocate(size);
	if (!tensor.is_mapped)
		check(is_input ? gr_network_bind_input(network, port, tensor.values, size)
			       : gr_network_bind_output(network, port, tensor.values, size));
	return tensor;
}

static struct stage open_stage(struct gr_device *device, const char *path)
{
	struct stage stage = { 0 };

	check(gr_network_open(&stage.network, device, path, NULL));
	stage.input = open_tensor(stage.network, first_port(stage.network, GR_ROLE_INPUT));
	if (stage.input.info.rank != 4 || stage.input.info.shape[0] != 1 ||
	    stage.input.info.shape[1] != COLOURS)
		fail("an input must have the shape [1, 3, H, W]");
	return stage;
}

static void close_stage(struct stage *stage)
{
	gr_network_close(stage->network);
	if (!stage->input.is_mapped)
		free(stage->input.values);
	free(stage->scores.values);
	free(stage->boxes.values);
}

/* Gives the pixel that is nearest to the middle of one of `count` steps. */
static size_t pixel_at(float from, float to, size_t step, size_t count, size_t pixels)
{
	float place = (from + (to - from) * ((float)step + 0.5F) / (float)count) * (float)pixels;

	return place >= (float)pixels ? pixels - 1 : place > 0 ? (size_t)place : 0;
}

static void start(struct stage *stage, const struct frame *frame, struct box box)
{
	size_t height = (size_t)stage->input.info.shape[2],
	       width = (size_t)stage->input.info.shape[3];
	float *value = stage->input.values;

	for (size_t colour = 0; colour < COLOURS; colour++) {
		for (size_t y = 0; y < height; y++) {
			const uint8_t *row = frame->pixels + pixel_at(box.top, box.bottom, y,
								      height, frame->height) *
								     frame->width * COLOURS;

			for (size_t x = 0; x < width; x++)
				*value++ = (float)row[pixel_at(box.left, box.right, x, width,
							       frame->width) *
							      COLOURS +
						      colour] /
						   127.5F -
					   1;
		}
	}
	check(gr_network_start(stage->network, GR_EVERY_ENTRY));
	stage->is_running = true;
}

/* A program with an event loop would add these descriptors to it. */
static void finish(struct stage *stages[2])
{
	while (stages[0]->is_running || stages[1]->is_running) {
		struct pollfd ended[2];

		for (size_t i = 0; i < 2; i++)
			ended[i] = (struct pollfd){ gr_network_descriptor(stages[i]->network),
						    POLLIN, 0 };
		if (poll(ended, 2, -1) < 0 && errno != EINTR)
			fail("cannot wait");
		for (size_t i = 0; i < 2; i++) {
			if (ended[i].revents) {
				check(gr_network_poll(stages[i]->network, 0));
				stages[i]->is_running = false;
			}
		}
	}
}

static size_t best_of(const float *scores, size_t count, size_t stride)
{
	size_t best = 0;

	for (size_t i = 1; i < count; i++)
		best = scores[i * stride] > scores[best * stride] ? i : best;
	return best;
}

static bool read_frame(const struct frame *frame)
{
	size_t size = frame->width * frame->height * COLOURS,
	       got = fread(frame->pixels, 1, size, stdin);

	if (ferror(stdin) || (got && got < size))
		fail("the input ends in the middle of a frame");
	return got;
}

static void run(struct stage *detector, struct stage *classifier, const struct frame *frames)
{
	bool has_frame = read_frame(frames), has_box = false;
	struct box box = { 0 };

	for (size_t number = 0; has_frame || has_box; number++) {
		bool detects = has_frame;

		if (detects)
			start(detector, &frames[number % FRAMES], (struct box){ 0, 0, 1, 1 });
		if (has_box)
			start(classifier, &frames[(number - 1) % FRAMES], box);
		has_frame = detects && read_frame(&frames[(number + 1) % FRAMES]);
		finish((struct stage *[]){ detector, classifier });
		if (has_box)
			printf("frame %zu: class %zu at %.3f %.3f %.3f %.3f\n", number - 1,
			       best_of(classifier->scores.values, classifier->scores.count, 1),
			       box.left, box.top, box.right, box.bottom);
		fflush(stdout);
		has_box = detects;
		const float *corners =
			detector->boxes.values +
			4 * best_of(detector->scores.values + 1, detector->scores.count / 2, 2);

		box = (struct box){ corners[0], corners[1], corners[2], corners[3] };
	}
}

int main(int argc, char **argv)
{
	struct frame frames[FRAMES];
	struct gr_device *device;
	size_t width = argc > 4 ? strtoul(argv[1], NULL, 10) : 0,
	       height = argc > 4 ? strtoul(argv[2], NULL, 10) : 0;

	if (argc > 6 || !width || !height || width > LONGEST_SIDE || height > LONGEST_SIDE)
		fail("usage: camera WIDTH HEIGHT DETECTOR.gr CLASSIFIER.gr [DEVICE] <FRAMES");
	check(gr_device_open(&device, argv[5]));
	struct stage detector = open_stage(device, argv[3]),
		     classifier = open_stage(device, argv[4]);

	detector.scores =
		open_tensor(detector.network, gr_network_find_port(detector.network, "scores"));
	detector.boxes =
		open_tensor(detector.network, gr_network_find_port(detector.network, "boxes"));
	classifier.scores =
		open_tensor(classifier.network, first_port(classifier.network, GR_ROLE_OUTPUT));
	if (detector.boxes.count != 2 * detector.scores.count || detector.scores.count % 2)
		fail("the detector must give two scores and four numbers for each box");
	for (size_t i = 0; i < FRAMES; i++)
		frames[i] = (struct frame){ width, height, allocate(width * height * COLOURS) };
	run(&detector, &classifier, frames);
	for (size_t i = 0; i < FRAMES; i++)
		free(frames[i].pixels);
	close_stage(&detector);
	close_stage(&classifier);
	gr_device_close(device);
	return EXIT_SUCCESS;
}
