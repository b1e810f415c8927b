/* Text on a PL011 UART that is already set up. */
#include "ports/baremetal/image.h"

enum {
	UART_DATA = 0x0,
	UART_FLAGS = 0x18,
	UART_FULL = 1 << 5,
	HEX = 16
};

static void send(char character)
{
	while (device_read(board.uart + UART_FLAGS) & UART_FULL)
		;
	device_write(board.uart + UART_DATA, (uint8_t)character);
}

void print(const char *text)
{
	for (; *text; text++) {
		if (*text == '\n')
			send('\r');
		send(*text);
	}
}

static void send_printable(uint8_t byte)
{
	send(byte >= ' ' && byte <= '~' ? (char)byte : (char)'?');
}

void print_name(const char *name)
{
	for (; *name; name++)
		send_printable((uint8_t)*name);
}

void print_text(const uint8_t *text, size_t size)
{
	for (size_t i = 0; i < size && text[i]; i++) {
		if (text[i] == '\n')
			print("\n");
		else
			send_printable(text[i]);
	}
}

static void send_digit(uint64_t digit)
{
	send("0123456789abcdef"[digit]);
}

void print_bytes(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		send_digit(bytes[i] / HEX);
		send_digit(bytes[i] % HEX);
	}
}

void print_number(uint64_t number, unsigned base)
{
	uint64_t place = 1;

	while (number / place >= base)
		place *= base;
	if (base == HEX)
		print("0x");
	for (; place; place /= base)
		send_digit(number / place % base);
}
