"""Take a campaign (`measurement`), open one (`store`), and compare two (`comparison`)."""
