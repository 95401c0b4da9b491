package twins;

/** Has no JavaScript half. */
public class UnportedSinkConnector extends LineSinkConnector {}
