"""The HTTP service. It never imports torch: videos are analysed in worker processes."""
