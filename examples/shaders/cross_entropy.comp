// An invocation finds one image's loss, and the gradient of the batch's mean loss by its scores.
// The gradient is exact for any labels, so scaling them scales the step.
layout(std430, binding = 0) readonly buffer Y { float y[]; };
layout(std430, binding = 1) readonly buffer Labels { float labels[]; };
layout(std430, binding = 2) writeonly buffer Loss { float loss[]; };
layout(std430, binding = 3) writeonly buffer DY { float dy[]; };

void run(int id)
{
	int first = id * OUT_C, end = first + OUT_C;
	float largest = y[first], total = 0.0, label_total = 0.0, matched = 0.0;

	for (int i = first + 1; i < end; i++)
		largest = max(largest, y[i]);
	for (int i = first; i < end; i++) {
		total += exp(y[i] - largest);
		label_total += labels[i];
		matched += labels[i] * (y[i] - largest);
	}
	loss[id] = label_total * log(total) - matched;
	for (int i = first; i < end; i++)
		dy[i] = (label_total * exp(y[i] - largest) / total - labels[i]) / float(BATCH);
}
