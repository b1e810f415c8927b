#include "replay/tensor/npz.h"

#include <inttypes.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <string.h>

#include "base/bytes.h"
#include "gr/format.h"
#include "replay/tensor/magic.h"

#define ARRAY_SUFFIX ".npy"
/* The folder in which macOS's archiver keeps each file's attributes. */
#define ATTRIBUTES_FOLDER "__MACOSX/"
#define DAMAGED "the .npz file is damaged or truncated; write it again with numpy.savez()"

enum {
	NAME_ROOM = GR_MAX_NAME + sizeof(ARRAY_SUFFIX),
	HEADERS_ROOM = 4096,
	PIECE = 1 << 20,
	MATCH_CASE = 1,
	/* The earliest year that a zip file can state, so that no clock is in the output. */
	FIXED_YEAR = 1980
};

static void *take_stream(void *stream, const void *path, int mode)
{
	(void)path;
	(void)mode;
	return stream;
}

static int keep_stream(void *context, void *stream)
{
	(void)context;
	(void)stream;
	return 0;
}

/* Has minizip work on bytes in memory. The caller closes the stream, which is `opaque`. */
static zlib_filefunc64_def open_memory(const byte_array *file, const char *mode)
{
	zlib_filefunc64_def functions;

	fill_fopen64_filefunc(&functions);
	functions.zopen64_file = take_stream;
	functions.zclose_file = keep_stream;
	functions.opaque = fmemopen(file->items, file->count, mode);
	if (!functions.opaque)
		out_of_memory();
	return functions;
}

static bool add_name(unzFile archive, text_array *names, struct diag *diag)
{
	char name[NAME_ROOM + 1] = "";
	unz_file_info64 member;
	size_t count = names->count;

	if (unzGetCurrentFileInfo64(archive, &member, name, NAME_ROOM, NULL, 0, NULL, 0))
		return diag_fail(diag, DAMAGED);
	if (member.size_filename >= NAME_ROOM)
		return diag_fail(diag, "a name in it is longer than a port's can be");
	size_t length = strlen(name) - MIN(strlen(name), strlen(ARRAY_SUFFIX));

	if (strcmp(name + length, ARRAY_SUFFIX) != 0 ||
	    !strncmp(name, ATTRIBUTES_FOLDER, strlen(ATTRIBUTES_FOLDER)))
		return true;
	if (count == GR_MAX_PORTS)
		return diag_fail(diag, "it holds more than the limit of %d arrays", GR_MAX_PORTS);
	text_add_once(names, xasprintf("%.*s", (int)length, name));
	return names->count > count || diag_fail(diag, "it holds '%s' twice", name);
}

static bool list_members(unzFile archive, text_array *names, struct diag *diag)
{
	int status = unzGoToFirstFile(archive);

	for (; !status; status = unzGoToNextFile(archive))
		if (!add_name(archive, names, diag))
			return false;
	if (status != UNZ_END_OF_LIST_OF_FILE)
		return diag_fail(diag, DAMAGED);
	return names->count ||
	       diag_fail(diag, "this zip file holds no NumPy array; write it with numpy.savez()");
}

bool npz_list(const byte_array *file, text_array *names, struct diag *diag)
{
	*names = (text_array){ 0 };
	if (!is_zip(file))
		return diag_fail(diag, "not an .npz file with an array; write it with "
				       "numpy.savez(), or give raw bytes another ending");
	zlib_filefunc64_def memory = open_memory(file, "r");
	unzFile archive = unzOpen2_64("", &memory);
	bool ok = list_members(archive, names, diag);

	unzClose(archive);
	fclose(memory.opaque);
	return ok;
}

static bool read_member(unzFile archive, const char *name, uint64_t limit, byte_array *array,
			struct diag *diag)
{
	unz_file_info64 member;

	if (unzLocateFile(archive, name, MATCH_CASE) ||
	    unzGetCurrentFileInfo64(archive, &member, NULL, 0, NULL, 0, NULL, 0))
		return diag_fail(diag, DAMAGED);
	if (member.uncompressed_size > limit)
		return diag_fail(diag, "it holds %llu bytes, far more than the port takes",
				 member.uncompressed_size);
	if (unzOpenCurrentFile(archive))
		return diag_fail(diag, DAMAGED);
	while (array->count < member.uncompressed_size) {
		int size = (int)MIN(member.uncompressed_size - array->count, PIECE);

		if (unzReadCurrentFile(archive, bytes_extend(array, (size_t)size),
				       (unsigned)size) != size)
			return diag_fail(diag, DAMAGED);
	}
	/* This compares the CRC. */
	return !unzCloseCurrentFile(archive) || diag_fail(diag, DAMAGED);
}

bool npz_extract(const byte_array *file, const char *name, uint64_t limit, byte_array *array,
		 struct diag *diag)
{
	zlib_filefunc64_def memory = open_memory(file, "r");
	unzFile archive = unzOpen2_64("", &memory);
	char *member = xasprintf("%s" ARRAY_SUFFIX, name);

	*array = (byte_array){ 0 };
	bool ok = read_member(archive, member, limit, array, diag);

	free(member);
	unzClose(archive);
	fclose(memory.opaque);
	return ok;
}

static bool write_member(zipFile archive, const char *name, const byte_array *array)
{
	const zip_fileinfo member = { .tmz_date = { .tm_mday = 1, .tm_year = FIXED_YEAR } };
	const uLong name_is_utf8 = 1 << 11;
	bool ok = !zipOpenNewFileInZip4_64(archive, name, &member, NULL, 0, NULL, 0, NULL, 0, 0, 0,
					   0, 0, 0, NULL, 0, 0, name_is_utf8,
					   array->count >= UINT32_MAX);

	for (size_t done = 0; ok && done < array->count; done += PIECE)
		ok = !zipWriteInFileInZip(archive, array->items + done,
					  (unsigned)MIN(array->count - done, PIECE));
	return ok && !zipCloseFileInZip(archive);
}

void npz_pack(const char *name, const byte_array *array, byte_array *file)
{
	*file = (byte_array){ 0 };
	bytes_extend(file, array->count + HEADERS_ROOM);
	zlib_filefunc64_def memory = open_memory(file, "r+");
	zipFile archive = zipOpen2_64("", APPEND_STATUS_CREATE, NULL, &memory);
	char *member = xasprintf("%s" ARRAY_SUFFIX, name);

	/* The array is stored as it is, so there is room for it. */
	if (!write_member(archive, member, array) || zipClose(archive, NULL))
		out_of_memory();
	file->count = (size_t)ftello(memory.opaque);
	fclose(memory.opaque);
	free(member);
}
