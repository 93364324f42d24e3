"""What videos are called, for picking them out of a folder. A file is opened by its content, whatever its name."""

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".f4v", ".mkv", ".webm", ".avi", ".divx", ".wmv", ".asf", ".wtv"),
    *(".mpg", ".mpeg", ".vob", ".mod", ".ts", ".mts", ".m2t", ".m2ts", ".flv", ".swf", ".rm", ".rmvb", ".ogv", ".nut"),
    *(".mxf", ".dv", ".ivf", ".y4m", ".m2v", ".h264", ".h265", ".hevc", ".gif", ".apng"),
)
