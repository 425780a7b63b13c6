/* The stand-in for libgomp defines nothing. Its name and its link to libomp are all it has. */
typedef int layers_stand_in;
