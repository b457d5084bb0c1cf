debian unifdef
