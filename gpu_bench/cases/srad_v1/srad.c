/* Speckle-reducing anisotropic diffusion of an ultrasound picture. The picture is tiled to the
 * working size, and the result is shrunk to a thumbnail, image_out.pgm. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define THUMBNAIL 64

static float *read_tiled(const char *name, int size) {
  FILE *file = fopen(name, "rb");
  int width, height;
  if (!file || fscanf(file, "P5 %d %d 255", &width, &height) != 2 || fgetc(file) != '\n') {
    fprintf(stderr, "%s is no binary PGM picture\n", name);
    exit(1);
  }
  unsigned char *pixels = malloc(width * height);
  if (fread(pixels, width, height, file) != (size_t)height) {
    fprintf(stderr, "%s is cut short\n", name);
    exit(1);
  }
  fclose(file);
  /* Undo the logarithmic compression of the scanner. */
  float intensities[256], *image = malloc(size * size * sizeof *image);
  for (int grey = 0; grey < 256; grey++) intensities[grey] = expf(grey / 255.0f);
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++)
      image[y * size + x] = intensities[pixels[y % height * width + x % width]];
  free(pixels);
  return image;
}

static void write_thumbnail(const char *name, const float *image, int size) {
  FILE *file = fopen(name, "w");
  int block = size / THUMBNAIL;
  fprintf(file, "P2\n%d %d\n65535\n", THUMBNAIL, THUMBNAIL);
  for (int top = 0; top < THUMBNAIL * block; top += block)
    for (int left = 0; left < THUMBNAIL * block; left += block) {
      double sum = 0;
      for (int y = top; y < top + block; y++)
        for (int x = left; x < left + block; x++) sum += image[y * size + x];
      fprintf(file, "%.0f\n", log(sum / (block * block)) * 65535);
    }
  fclose(file);
}

static void diffuse(float *image, int size, int iterations, float lambda) {
  int pixels = size * size;
  float *north = malloc(pixels * sizeof(float)), *south = malloc(pixels * sizeof(float));
  float *west = malloc(pixels * sizeof(float)), *east = malloc(pixels * sizeof(float));
  float *coefficient = malloc(pixels * sizeof(float));
#pragma omp target data map(tofrom : image[0 : pixels]) map(alloc : coefficient[0 : pixels]) \
    map(alloc : north[0 : pixels], south[0 : pixels], west[0 : pixels], east[0 : pixels])
  for (int iteration = 0; iteration < iterations; iteration++) {
    double sum = 0, squares = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum, squares)
    for (int i = 0; i < pixels; i++) {
      sum += image[i];
      squares += (double)image[i] * image[i];
    }
    double mean = sum / pixels;
    float speckle = (squares / pixels - mean * mean) / (mean * mean);

#pragma omp target teams distribute parallel for
    for (int i = 0; i < pixels; i++) {
      int y = i / size, x = i % size;
      float here = image[i];
      float n = y > 0 ? image[i - size] - here : 0, s = y < size - 1 ? image[i + size] - here : 0;
      float w = x > 0 ? image[i - 1] - here : 0, e = x < size - 1 ? image[i + 1] - here : 0;
      float gradient = (n * n + s * s + w * w + e * e) / (here * here);
      float laplacian = (n + s + w + e) / here;
      float scale = 1 + 0.25f * laplacian;
      float variation = (0.5f * gradient - 0.0625f * laplacian * laplacian) / (scale * scale);
      float c = 1 / (1 + (variation - speckle) / (speckle * (1 + speckle)));
      coefficient[i] = c < 0 ? 0 : c > 1 ? 1 : c;
      north[i] = n;
      south[i] = s;
      west[i] = w;
      east[i] = e;
    }

#pragma omp target teams distribute parallel for
    for (int i = 0; i < pixels; i++) {
      int below = i < pixels - size ? i + size : i, right = i % size < size - 1 ? i + 1 : i;
      float divergence = coefficient[i] * (north[i] + west[i]) + coefficient[below] * south[i] +
                         coefficient[right] * east[i];
      image[i] += 0.25f * lambda * divergence;
    }
  }
  free(north);
  free(south);
  free(west);
  free(east);
  free(coefficient);
}

int main(int argc, char **argv) {
  if (argc != 5 || atoi(argv[2]) < THUMBNAIL) {
    fprintf(stderr, "usage: srad PICTURE SIZE ITERATIONS LAMBDA\n");
    return 2;
  }
  int size = atoi(argv[2]), iterations = atoi(argv[3]);
  float *image = read_tiled(argv[1], size);
  diffuse(image, size, iterations, atof(argv[4]));
  write_thumbnail("image_out.pgm", image, size);
  printf("Diffused %d by %d pixels %d times\n", size, size, iterations);
  free(image);
  return 0;
}
